"""Finds the runs of text on a page, and puts them in reading order."""
