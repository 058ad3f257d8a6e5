"""A person's notifications, and their count in the menu."""
