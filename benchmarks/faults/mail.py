"""Digests that fall due all through the faults, and a mail server on loopback that takes them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from email import message_from_bytes
from typing import Any

from aiosmtpd.controller import Controller
from django.utils import timezone

from dropturk.accounts.models import Role
from dropturk.jobs.models import Job
from dropturk.notifications.actions import refresh
from dropturk.notifications.digests import GRACE
from dropturk.notifications.models import Notification
from dropturk.questions.models import Question
from tests.factories import make_user
from tests.ops.services import free_port

DUE_APART = timedelta(seconds=1)


class Digests:
    """The server defers the first digest for two people in three, as greylisting does."""

    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.awaited: list[str] = []
        # By address: the step of SMTP at which it is still to be deferred, and the mails' ids.
        self.deferred_at: dict[str, str] = {}
        self.received: dict[str, list[str]] = defaultdict(list)

    def await_some(self, job: Job, count: int) -> None:
        """Have a manager reply to a question from each of `count` people."""
        now, task = timezone.now(), job.tasks.earliest("pk")
        for number in range(count):
            person = make_user(Role.ANNOTATOR)
            self.awaited.append(person.email)
            self.deferred_at[person.email] = ("", "RCPT", "DATA")[number % 3]
            Question.objects.create(job=job, task=task, worker=person, reply="Yes", replied_at=now)
            refresh(person)
            person.notifications.update(created_at=now - GRACE + number * DUE_APART)

    def _defers(self, address: str, step: str) -> bool:
        return self.deferred_at.get(address) == step and bool(self.deferred_at.pop(address))

    async def handle_RCPT(self, _: Any, __: Any, envelope: Any, address: str, ___: Any) -> str:  # noqa: N802
        if self._defers(address, "RCPT"):
            return "450 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _: Any, __: Any, envelope: Any) -> str:  # noqa: N802
        [address] = envelope.rcpt_tos
        if self._defers(address, "DATA"):
            return "451 Try again later"
        self.received[address].append(message_from_bytes(envelope.content)["Message-ID"])
        return "250 OK"

    def unsent(self) -> int:
        return Notification.objects.filter(user__email__in=self.awaited, is_mailed=False).count()

    def sent_again(self) -> int:
        """SMTP cannot rule these out: a fault may strike between a mail and the record of it."""
        return sum(max(len(self.received[address]) - 1, 0) for address in self.awaited)

    def findings(self) -> dict[str, int]:
        """Each of them should be nought. One repeat under the same id is no duplicate."""
        mails = [self.received[address] for address in self.awaited]
        return {
            "lost_digests": sum(not ids for ids in mails),
            "duplicated_digests": sum(len(set(ids)) > 1 or len(ids) > 2 for ids in mails),
            "unrecorded_digests": self.unsent(),
        }


@contextmanager
def mail_server() -> Iterator[Digests]:
    digests = Digests()
    server = Controller(digests, hostname="127.0.0.1", port=digests.port, ready_timeout=60)
    server.start()
    try:
        yield digests
    finally:
        server.stop()
