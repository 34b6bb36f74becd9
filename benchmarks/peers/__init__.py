"""The other ways to do the same work. These modules run in the peers' environment."""
