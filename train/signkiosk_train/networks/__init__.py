"""The Keras networks, from stock layers only, each with its optimiser and loss."""
