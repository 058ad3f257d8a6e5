"""Models that answer at an address, which an admin registers."""
