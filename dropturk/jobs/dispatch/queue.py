"""The slots that one person could fill, in the order in which they are handed out."""

from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from dropturk.accounts.models import User
from dropturk.datasets.models import Document
from dropturk.jobs import queries
from dropturk.jobs.dispatch.supply import Access
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Answer, AnswerSlot, Job, Lease, Task, WorkerRecord
from dropturk.jobs.models.answers import ID_ORDER
from dropturk.quality.tallies import worker_accuracy
from dropturk.quality.workers import GOOD_WORKER, WINDOW

MOVE_STARTS_EVERY = 100  # answers


def documents_to_show(job: Job, worker: User, access: Access) -> QuerySet[Document] | None:
    """Those that this person's tasks must be about. None in the usual case, when any will do."""
    if access.barred_because:
        # Whoever uploaded a document may label it, whatever its class.
        return job.dataset.documents.current().own_uploads(worker)
    return job.dataset.documents.current() if access.has_withdrawals else None


class Queue:
    def __init__(self, record: WorkerRecord, access: Access, now: datetime) -> None:
        self.record, self.barred_because, self.now = record, access.barred_because, now
        self.job, self.worker = record.job, record.worker
        documents = documents_to_show(self.job, self.worker, access)
        self.tasks = self.job.tasks.all() if documents is None else self.job.tasks.about(documents)
        self._is_narrowed = documents is not None

    def has_any(self) -> bool:
        """Whether anything is left for them, now or once somebody's lease runs out."""
        return any(self._first(lane) for lane in AnswerSlot.QUEUED_LANES)

    def stranded(self) -> QuerySet[Task]:
        """Tasks that went to review for want of people, and that this person could answer."""
        theirs = {"task": OuterRef("pk"), "worker": self.worker}
        return self.tasks.filter(
            ~Exists(Answer.objects.filter(**theirs)),
            ~Exists(Lease.objects.filter(is_skipped=True, **theirs)),
            state=Task.State.REVIEW,
            is_stranded=True,
        )

    def free(self, count: int, *, lock: bool = True) -> list[AnswerSlot]:
        """Slots that nobody holds, each on another task."""
        job, lanes = self.job, AnswerSlot.QUEUED_LANES
        # Second opinions come with no suggestion, so they cannot show whether a newcomer accepts
        # every suggestion unread. A newcomer therefore gets fresh words first.
        is_untried = (
            KINDS[job.template.kind].suggests(job.template) and self.record.answers < WINDOW
        )
        # So does a weak worker, whose second opinion too often leaves need for a third.
        is_weak = worker_accuracy(self.record.tally) < GOOD_WORKER
        chosen: dict[int, AnswerSlot] = {}
        for lane in reversed(lanes) if is_untried or is_weak else lanes:
            if (missing := count - len(chosen)) > 0:
                for slot in self._free_in(lane, missing * job.answers_at_first, lock):
                    chosen.setdefault(slot.task_id, slot)
        return list(chosen.values())[:count]

    def _free_in(self, lane: AnswerSlot.Lane, most: int, lock: bool) -> list[AnswerSlot]:
        subject = "task__page" if KINDS[self.job.template.kind].is_about_pages else "task__crop"
        asked = self.job, self.worker, self._start(lane), self.now
        if self._is_narrowed:
            slots = queries.free_among_unmet(*asked, lane).filter(task__in=self.tasks)
            return list(queries.claimed(slots, subject, most, lock))
        return queries.free_slots(*asked, lane=lane, subject=subject, most=most, lock=lock)

    def move_starts(self) -> None:
        """Note where their queue begins. A new slot always has a higher id, so none is missed."""
        record = self.record
        if self._is_narrowed or record.answers < record.queue_starts_due:
            return
        for lane in AnswerSlot.QUEUED_LANES:
            wanted = self.job.slots.filter(lane=lane, is_wanted=True)
            if last := wanted.order_by(ID_ORDER).values_list("pk", flat=True).last():
                record.queue_starts[lane.name] = self._first(lane) or last + 1
        record.queue_starts_due = record.answers + MOVE_STARTS_EVERY
        record.save(update_fields=["queue_starts", "queue_starts_due"])

    def _start(self, lane: AnswerSlot.Lane) -> int:
        return self.record.queue_starts.get(lane.name, 0)

    def _first(self, lane: AnswerSlot.Lane) -> int | None:
        asked = self.job, self.worker, self._start(lane)
        if self._is_narrowed:
            slots = queries.unmet_slots(*asked, lane, Q()).filter(task__in=self.tasks)
            return slots.values_list("pk", flat=True).first()
        return next(iter(queries.first_unmet_slot(*asked, lane=lane)), None)
