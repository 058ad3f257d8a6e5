"""What every app shares: refusals, text rules and background work."""
