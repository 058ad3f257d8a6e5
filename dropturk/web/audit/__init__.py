"""The audit log, and who has seen a document."""
