"""Background work whose state lives in its row, so that a lost message or worker loses nothing."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, ClassVar, TypeVar

from celery import current_app
from django.apps import apps
from django.conf import settings
from django.db import DatabaseError, OperationalError, connection, models, transaction
from django.db.models import Case, F, Q, QuerySet, Value, When
from django.utils import timezone

from dropturk.base.errors import Refused
from dropturk.base.outages import is_outage, lasting_fault
from ocr_bridge.errors import OcrError

# How long a worker may be silent before its work is given to another.
PATIENCE = timedelta(seconds=getattr(settings, "WORK_PATIENCE_SECONDS", 60))
MAX_ATTEMPTS = 10
RESTART_SECONDS = 10
OUTAGE = "Waiting for the storage, the disk or the database, which is out of order."


class Status(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.WAITING, Status.RUNNING)


class Work(models.Model):
    """A row that a Celery task, named by `task_name` and given the row's id, must finish."""

    task_name: ClassVar[str]

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    message = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # Names the current attempt, so that a worker who was given up on cannot finish the row.
    claim = models.UUIDField(null=True)
    # When to send the message again. Empty once finished, which keeps the sweep cheap.
    due_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED

    def enqueue(self) -> None:
        # Robust: if the broker is down, the row stands and the sweep sends it later.
        signature = current_app.signature(self.task_name, args=[self.pk])
        transaction.on_commit(lambda: signature.apply_async(), robust=True)

    def require_claim(self) -> None:
        """Stop a worker who was given up on. Call it in a transaction that must not run twice."""
        rows = type(self)._default_manager.select_for_update(no_key=True)
        if not rows.filter(pk=self.pk, claim=self.claim).exists():
            raise Refused("Another worker has taken this over.")

    def restart(self) -> None:
        """Do the work again. A worker who is still on it loses the claim."""
        type(self)._default_manager.filter(pk=self.pk).update(
            status=Status.WAITING,
            message="",
            attempts=0,
            claim=None,
            due_at=timezone.now(),
            finished_at=None,
        )
        self.enqueue()


W = TypeVar("W", bound=Work)


def perform(model: type[W], pk: int, work: Callable[[W], object]) -> None:
    """Run `work` on the row unless it is finished or in another worker's hands.

    `work` may be cut off and called again, so it must be able to repeat or resume.
    """
    row = model._default_manager.filter(pk=pk)
    now = timezone.now()
    free = Q(status=Status.WAITING) | Q(status=Status.RUNNING, due_at__lte=now)
    claim = {"status": Status.RUNNING, "claim": uuid.uuid4()}
    message = Case(
        When(message=OUTAGE, then=Value("")), default=F("message"), output_field=models.TextField()
    )
    row.filter(free).update(
        **claim, due_at=now + PATIENCE, attempts=F("attempts") + 1, message=message
    )
    mine = row.filter(**claim)
    if not (claimed := mine.first()):
        return
    if claimed.attempts > MAX_ATTEMPTS:
        finish(mine, Status.FAILED, message="This failed several times. The server log says why.")
        return
    try:
        with heartbeat(mine):
            work(claimed)
    except (Refused, OcrError) as reason:
        finish(mine, Status.FAILED, message=str(reason))
    except (SystemExit, KeyboardInterrupt):
        # The process was told to stop. That is no fault of the work, which can resume at once.
        give_back(mine, attempts=claimed.attempts - 1)
        raise
    except Exception as error:
        if fault := lasting_fault(error):
            finish(mine, Status.FAILED, message=fault)
        elif is_outage(error):
            # It says nothing about the work, so it costs no attempt.
            give_back(mine, attempts=claimed.attempts - 1, message=OUTAGE)
        else:
            give_back(mine)
        raise
    else:
        finish(mine, Status.DONE)


def give_back(rows: QuerySet[W], **changes: Any) -> None:
    """Waits for a database that is restarting. Failing that, the sweep finds the row later."""
    for _ in range(RESTART_SECONDS):
        try:
            rows.update(status=Status.WAITING, due_at=timezone.now(), **changes)
            return
        except OperationalError:
            connection.close()
            time.sleep(1)


def finish(rows: QuerySet[W], status: Status, **changes: Any) -> None:
    rows.update(status=status, due_at=None, finished_at=timezone.now(), **changes)


@contextmanager
def heartbeat(row: QuerySet[W]) -> Iterator[None]:
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(PATIENCE.total_seconds() / 4):
            with suppress(DatabaseError):  # One missed beat is within the patience.
                row.update(due_at=timezone.now() + PATIENCE)
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def resend_overdue(most: int = 20) -> None:
    """Send again the oldest work that is not in a live worker's hands. Repeats are harmless."""
    for model in apps.get_models():
        if issubclass(model, Work):
            overdue = model._default_manager.filter(due_at__lte=timezone.now())
            for row in overdue.order_by("due_at")[:most]:
                row.enqueue()
