"""From a crop of a word or a line to its text."""
