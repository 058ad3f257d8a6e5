"""Read-only queries behind the manager's pages."""
