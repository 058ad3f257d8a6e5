"""Deciding disputes, and finding, tracing and correcting labels."""
