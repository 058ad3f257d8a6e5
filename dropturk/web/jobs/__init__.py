"""Starting, following and steering jobs."""
