"""One mail for everything that a person has not read in the site."""

import logging
from datetime import timedelta
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.notifications.actions import refresh
from dropturk.notifications.models import Mailbox, Notification

# Someone who is in the site gets this long to read it there.
GRACE = timedelta(minutes=10)
AT_MOST_EVERY = timedelta(hours=1)

log = logging.getLogger(__name__)


def send_digests() -> None:
    """If the mail server is down this raises, and the next call sends what was left."""
    now = timezone.now()
    unmailed = Notification.objects.unread().filter(is_mailed=False, created_at__lte=now - GRACE)
    resting = Mailbox.objects.filter(Q(wants_mail=False) | Q(mailed_at__gt=now - AT_MOST_EVERY))
    due = User.objects.filter(pk__in=unmailed.values("user"), is_active=True)
    for user in due.exclude(pk__in=resting.values("user")):
        _send_digest(user)


def _send_digest(user: User) -> None:
    refresh(user)
    if not (news := list(user.notifications.unread().filter(is_mailed=False).order_by("pk"))):
        return
    context = {"notifications": news, "site_url": settings.SITE_URL}
    letter = render_to_string("notifications/digest.txt", context)
    subject = f"DropTurk: {len(news)} notification{'s' * (len(news) > 1)}"
    try:
        send_mail(subject, letter, None, [user.email])
    except SMTPRecipientsRefused:  # Trying again would not help, and would hold up the others.
        log.warning("The mail server refused the address of user %s.", user.pk)
    Notification.objects.filter(pk__in=[each.pk for each in news]).update(is_mailed=True)
    Mailbox.objects.update_or_create(user=user, defaults={"mailed_at": timezone.now()})
