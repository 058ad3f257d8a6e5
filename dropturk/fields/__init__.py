"""Learning a template's fields from its labels, and taking those labels in and out."""
