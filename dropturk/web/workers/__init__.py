"""Comparing workers, and looking at one."""
