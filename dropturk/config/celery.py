import os
from importlib import import_module

from celery import Celery
from django.apps import apps
from django.utils.module_loading import module_has_submodule

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dropturk.config.settings")

app = Celery("dropturk")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


@app.on_after_finalize.connect
def schedule(**_: object) -> None:
    """An app's `tasks.py` may hold `SCHEDULE`: seconds between runs, by task."""
    for config in apps.get_app_configs():
        if module_has_submodule(config.module, "tasks"):
            tasks = import_module(f"{config.name}.tasks")
            for task, seconds in getattr(tasks, "SCHEDULE", {}).items():
                app.add_periodic_task(seconds, task.s(), name=task.name, expires=seconds)
