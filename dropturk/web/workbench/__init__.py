"""Where annotators work: their list of jobs, the workbench and what it says to the server."""
