"""The questions and contested mistakes that wait for a manager."""
