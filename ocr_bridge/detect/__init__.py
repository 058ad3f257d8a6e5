"""Finds the runs of text on a page."""
