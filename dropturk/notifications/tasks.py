from celery import shared_task
from django.conf import settings
from django.core.cache import cache

from dropturk.accounts.models import User
from dropturk.notifications import actions, digests

MAIL_LOCK = "digests"
MAIL_SECONDS = getattr(settings, "DIGEST_SECONDS", 300)


def _refresh_everyone(*, with_work: bool) -> None:
    for user in User.objects.people().filter(is_active=True, is_simulated=False):
        actions.refresh(user, with_work=with_work)


@shared_task
def gather_news() -> None:
    _refresh_everyone(with_work=False)


@shared_task
def gather_waiting_work() -> None:
    _refresh_everyone(with_work=True)


@shared_task
def send_digests() -> None:
    """One worker at a time, so that a slow mail server cannot have a digest sent twice."""
    if settings.HAS_MAIL and cache.add(MAIL_LOCK, True, timeout=6 * MAIL_SECONDS):
        try:
            digests.send_digests()
        finally:
            cache.delete(MAIL_LOCK)


SCHEDULE = {gather_news: 60, gather_waiting_work: 300, send_digests: MAIL_SECONDS}
