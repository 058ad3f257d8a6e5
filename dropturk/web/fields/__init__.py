"""A template's field labels, runs and models."""
