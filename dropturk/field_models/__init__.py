"""Models that find fields, their stages, and which one serves a template."""
