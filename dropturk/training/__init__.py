"""Retraining runs, comparison and the gate."""
