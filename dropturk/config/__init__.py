"""Settings, routes and Celery."""
