"""Generated sample data for `dropturk demo`."""
