"""Bringing labels in from files."""
