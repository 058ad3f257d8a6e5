"""Taking answers in. Sending the same one again changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet

from dropturk.accounts.models import User
from dropturk.base.errors import Refused
from dropturk.base.prepared import prepared
from dropturk.jobs.ballots import known_label
from dropturk.jobs.books import open_books
from dropturk.jobs.gold import count_attempt, is_right
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Answer, Job, Lease, Standing, Task
from dropturk.jobs.routing import job_barrier
from dropturk.jobs.settling import Sitting, settle_crops
from dropturk.jobs.watching import watch


@dataclass(frozen=True, slots=True)
class Receipt:
    """The browser may forget a reply once it has a receipt. With no refusal, it is stored."""

    lease: UUID
    revision: int
    refusal: str = ""
    # In the qualification round: whether the answer was right, and if not, what is.
    feedback: str = ""


def submit(
    worker: User, job: Job, replies: Sequence[Reply], now: datetime | None = None
) -> list[Receipt]:
    """A simulation gives its own `now`, and is believed about how long each answer took."""
    if not replies:
        return []
    kind = KINDS[job.template.kind]
    with open_books(job, now) as books:
        named = _leases([reply.lease for reply in replies])
        leases = {x.pk: x for x in named if (x.worker_id, x.task.job_id) == (worker.pk, job.pk)}
        sitting = Sitting(books, {lease.task_id for lease in leases.values()}, worker.pk)
        if leases and now is None and not worker.is_simulated:
            replies = _on_our_clock(sitting, books.standings[worker.pk], leases, replies)
        receipts = []
        for reply in replies:
            try:
                if not (lease := leases.get(reply.lease)):
                    raise Refused("This task has been withdrawn.")
                lease.task = sitting.tasks[lease.task_id]
                answer = _take(sitting, lease, kind.clean(job.template, reply))
            except Refused as reason:
                receipts.append(Receipt(reply.lease, reply.revision, str(reason)))
            else:
                feedback = _feedback(worker, job, answer) if lease.is_practice else ""
                receipts.append(Receipt(reply.lease, reply.revision, feedback=feedback))
        if not sitting.new_answers:
            return receipts

        sitting.settle()
        sitting.save()
        if kind.is_voted:
            watch(books, books.standings[worker.pk], len(sitting.new_answers))
        else:
            counted = [answer for answer in sitting.new_answers if answer.place_id]
            settle_crops([crop for answer in counted for crop in kind.apply(answer)])
    return receipts


@prepared
def _leases(ids: Sequence[UUID]) -> QuerySet[Lease]:
    """By id alone: given the job as well, a query planner may start from all of its tasks."""
    return Lease.objects.filter(pk__in=ids).select_related("task")


def _on_our_clock(
    sitting: Sitting, standing: Standing, leases: dict[UUID, Lease], replies: Sequence[Reply]
) -> Sequence[Reply]:
    """Shrink the times that a browser claims until they fit the time that has really passed."""
    stored = {(a.lease_id, a.revision) for answers in sitting.answers.values() for a in answers}
    new = [r for r in replies if r.lease in leases and (r.lease, r.revision) not in stored]
    if not (claimed := timedelta(milliseconds=sum(reply.milliseconds for reply in new))):
        return replies
    start = min(leases[reply.lease].leased_at for reply in new)
    start = max(start, standing.clocked_to or start)
    share = min(1.0, max(0.0, (sitting.books.now - start) / claimed))
    standing.clocked_to = start + share * claimed
    # Never down to 0, which stands for a time that is not known.
    return [replace(r, milliseconds=max(1, int(share * r.milliseconds))) for r in replies]


def _take(sitting: Sitting, lease: Lease, reply: Reply) -> Answer:
    """Add the reply to its task's answers, unless it is there already."""
    books, answers = sitting.books, sitting.answers[lease.task_id]
    revisions = {a.revision: a for a in answers if a.lease_id == lease.pk}
    if reply.revision in revisions:
        return revisions[reply.revision]
    answer = Answer(
        lease=lease,
        revision=reply.revision,
        job=books.job,
        task=lease.task,
        worker_id=lease.worker_id,
        text=reply.text,
        flag=reply.flag,
        detail=reply.detail,
        milliseconds=reply.milliseconds,
        answered_at=books.now,
    )
    answer.place_id = _find_place(sitting, answer)
    answers.append(answer)
    sitting.new_answers.append(answer)
    books.count_work(answer, is_undo=bool(revisions))
    if answer.place_id:
        books.count_vote(answer)
        if lease.task.state == Task.State.GOLD and not revisions:
            count_attempt(books, answer)
    return answer


def _find_place(sitting: Sitting, answer: Answer) -> int | None:
    """The place the answer fills: its lease's, or that of the answer it undoes."""
    books, lease = sitting.books, answer.lease
    others = sitting.answers[lease.task_id]
    if earlier := next((a for a in others if a.place_id and a.worker_id == lease.worker_id), None):
        is_undo = earlier.lease_id == lease.pk and earlier.revision < answer.revision
        if not is_undo or lease.is_practice:
            return None
        books.count_vote(earlier, -1)
        sitting.credit(earlier, None)
        earlier.place_id = None
        if earlier.pk:
            sitting.changed_answers.add(earlier)
        return lease.place_id
    wanted = sitting.wanted[lease.task_id]
    if lease.place_id not in wanted or books.standings[lease.worker_id].is_paused:
        return None
    wanted.remove(lease.place_id)
    sitting.spent_places.append(lease.place_id)
    return lease.place_id


def _feedback(worker: User, job: Job, answer: Answer) -> str:
    crop = answer.task.crop
    if not (label := crop and known_label(job, crop)) or job_barrier(worker, job):
        return ""
    if is_right(job, answer, label):
        return "Right."
    if label.flag:
        return f"This one is to be flagged: {label.get_flag_display().lower()}."
    return f"It says “{label.text}”."
