from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.notifications.models import Mailbox, Notification, Topic
from dropturk.notifications.news import other_news, waiting_work


def refresh(user: User, *, with_work: bool = True) -> None:
    """Make a person's notifications match what is true for them now."""
    found = [*other_news(user), *(waiting_work(user) if with_work else ())]
    wanted = {(str(news.topic), news.key): news for news in found}
    rows = user.notifications.all() if with_work else user.notifications.exclude(topic=Topic.WORK)
    stored = {(row.topic, row.key): row for row in rows}
    gone = [row.pk for key, row in stored.items() if key not in wanted]
    changed = [
        Notification(user=user, **news._asdict())
        for key, news in wanted.items()
        if key not in stored or stored[key].text != news.text
    ]
    if gone or changed:
        with transaction.atomic():
            Notification.objects.filter(pk__in=gone).delete()
            Notification.objects.bulk_create(
                changed,
                update_conflicts=True,
                unique_fields=["user", "topic", "key"],
                update_fields=["text"],
            )


def mark_read(user: User, ids: Collection[int]) -> None:
    user.notifications.unread().filter(pk__in=ids).update(read_at=timezone.now())


def wants_mail(user: User) -> bool:
    return not Mailbox.objects.filter(user=user, wants_mail=False).exists()


def set_mail(user: User, is_wanted: bool) -> None:
    Mailbox.objects.update_or_create(user=user, defaults={"wants_mail": is_wanted})
