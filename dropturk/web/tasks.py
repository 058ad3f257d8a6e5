import time

from celery import shared_task
from django.core.cache import cache

HEARTBEAT = "heartbeat"


@shared_task
def beat() -> None:
    """Shows the metrics that a scheduler, the broker and a worker are all alive."""
    cache.set(HEARTBEAT, int(time.time()), timeout=None)


SCHEDULE = {beat: 60}
