"""A module for each part of the product: its routes, and what they take and give."""
