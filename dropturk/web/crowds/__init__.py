"""Outside crowds: the pages of their managers, and the open pages of their workers."""
