"""Settings, routes, Celery and the `dropturk` command."""
