"""Regular work. An app's `tasks.py` may hold `SCHEDULE`: seconds between runs, by task."""

import logging
import time
from importlib import import_module

from celery import Task
from django.apps import apps
from django.core.cache import cache
from django.db import close_old_connections
from django.utils.module_loading import module_has_submodule

logger = logging.getLogger(__name__)


def scheduled_tasks() -> dict[Task, float]:
    schedule: dict[Task, float] = {}
    for config in apps.get_app_configs():
        if module_has_submodule(config.module, "tasks"):
            schedule |= getattr(import_module(f"{config.name}.tasks"), "SCHEDULE", {})
    return schedule


class Scheduler:
    """Sends each task once in each of its periods, however many schedulers run or restart."""

    def __init__(self, schedule: dict[Task, float]) -> None:
        self.schedule = schedule
        self.settled: dict[Task, int] = {}

    def tick(self, now: float) -> None:
        for task, seconds in self.schedule.items():
            period = int(now // seconds)
            if self.settled.get(task) == period:
                continue
            # The key is a row's primary key, so only one scheduler can add it.
            claim = f"schedule:{task.name}:{period}"
            if cache.add(claim, True, timeout=2 * seconds):
                try:
                    task.apply_async(expires=seconds)
                except Exception:
                    cache.delete(claim)
                    raise
            self.settled[task] = period

    def run(self) -> None:
        while True:
            try:
                self.tick(time.time())
            except Exception:
                logger.exception("Scheduled work could not be sent")
                close_old_connections()
                time.sleep(4)
            time.sleep(1)
