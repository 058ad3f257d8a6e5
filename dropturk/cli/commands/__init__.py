"""One module for each `dropturk` subcommand, named after it."""
