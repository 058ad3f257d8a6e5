from datetime import timedelta

from celery import shared_task
from django.core.cache import cache
from django.utils import timezone

from dropturk.webhooks import events, sending
from dropturk.webhooks.models import Delivery, Webhook

PERIOD_SECONDS = 5
LOG_KEPT_FOR = timedelta(days=30)
LOCK = "webhooks"


@shared_task
def deliver() -> None:
    """One worker at a time, so that slow receivers cannot take up all the others."""
    webhooks = Webhook.objects.in_force().select_related("owner")
    if not webhooks or not cache.add(LOCK, True, timeout=4 * sending.TIMEOUT_SECONDS):
        return
    try:
        for webhook in webhooks.all():
            events.queue_events(webhook)
        sending.send_due(PERIOD_SECONDS)
    finally:
        cache.delete(LOCK)


@shared_task
def clear_log() -> None:
    Delivery.objects.filter(occurred_at__lt=timezone.now() - LOG_KEPT_FOR).delete()


SCHEDULE = {deliver: PERIOD_SECONDS, clear_log: 3600}
