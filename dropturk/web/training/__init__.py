"""Training runs and the rules that start them."""
