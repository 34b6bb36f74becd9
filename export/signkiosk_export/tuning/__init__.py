"""Graph rewrites that make a network faster without changing its answers."""
