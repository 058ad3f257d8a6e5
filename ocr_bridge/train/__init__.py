"""Training. It needs the `train` extra, so nothing that only reads may import it."""
