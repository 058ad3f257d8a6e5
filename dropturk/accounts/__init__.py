"""People, their roles and pools, NDAs, and the privacy classes."""
