"""API tokens: a person's own roles, or fewer, lent to a script."""
