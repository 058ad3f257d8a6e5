from importlib import import_module

from django.apps import AppConfig


class Config(AppConfig):
    name = "dropturk.config"

    def ready(self) -> None:
        # Every process sends tasks by name, so each needs the Celery app and the tasks' queues.
        import_module("dropturk.config.celery").app.autodiscover_tasks(force=True)
