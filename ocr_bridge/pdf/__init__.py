"""Searchable PDFs: the original page, with its words in a hidden layer.

`writer` makes them, and `merging` gives a reading the text that a PDF holds already. Both parse
untrusted files, so they run in the jail. `report` is safe to import anywhere.
"""
