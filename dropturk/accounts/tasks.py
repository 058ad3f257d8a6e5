from celery import shared_task
from django.core.mail import send_mail
from django.core.management import call_command
from django.utils import timezone

from dropturk.accounts.models import Invitation

LETTER = """{sender} has invited you to DropTurk. Open this link to choose a password:

{link}

It works once, until {expires_at:%d %B %Y}.
"""


@shared_task(autoretry_for=[OSError], retry_backoff=30)
def mail_invitation(invitation_id: int, site: str) -> None:
    unsent = Invitation.objects.pending().filter(pk=invitation_id, mailed_at=None)
    if invitation := unsent.first():
        letter = LETTER.format(
            sender=invitation.invited_by,
            link=site + invitation.path,
            expires_at=timezone.localtime(invitation.expires_at),
        )
        send_mail("Your invitation to DropTurk", letter, None, [invitation.email])
        unsent.update(mailed_at=timezone.now())


@shared_task
def clear_sessions() -> None:
    call_command("clearsessions")


SCHEDULE = {clear_sessions: 24 * 3600}
