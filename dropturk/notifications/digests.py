"""One mail for everything that a person has not read in the site."""

import logging
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.crypto import salted_hmac

from dropturk.accounts.models import User
from dropturk.notifications.actions import refresh
from dropturk.notifications.models import Mailbox, Notification

# Someone who is in the site gets this long to read it there.
GRACE = timedelta(minutes=10)
AT_MOST_EVERY = timedelta(hours=1)
# A mail server's replies from this code up are final. Those below it mean "try again later".
PERMANENT_REFUSAL = 500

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
    mail = EmailMessage(subject, letter, to=[user.email], headers={"Message-ID": _message_id(news)})
    if code := _refusal_of(mail):
        log.warning("The mail server refused the digest of user %s with code %s.", user.pk, code)
        if code < PERMANENT_REFUSAL:
            return
    with transaction.atomic():
        Notification.objects.filter(pk__in=[each.pk for each in news]).update(is_mailed=True)
        Mailbox.objects.update_or_create(user=user, defaults={"mailed_at": timezone.now()})


def _refusal_of(mail: EmailMessage) -> int | None:
    """Send it. A refusal of this one mail is returned, so that it does not hold up the others."""
    try:
        mail.send()
    except SMTPRecipientsRefused as refusal:
        return min(code for code, _ in refusal.recipients.values())
    except SMTPDataError as refusal:
        return refusal.smtp_code
    return None


def _message_id(news: list[Notification]) -> str:
    """A crash just after sending repeats a digest. Mail systems know the repeat by this id."""
    which = str([(each.pk, each.user_id, each.key) for each in news])
    return f"<{salted_hmac('digest', which).hexdigest()}@{settings.SITE_HOST}>"
