"""Each benchmark prints a readable table, then one line of JSON."""
