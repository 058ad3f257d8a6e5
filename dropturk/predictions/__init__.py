"""Other people's models: endpoints, imported predictions, and which of them reads a data set."""
