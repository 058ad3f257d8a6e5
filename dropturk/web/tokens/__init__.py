"""Making and revoking API tokens."""
