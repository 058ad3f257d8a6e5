"""The one writer of a job's running totals."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal

from django.db import transaction
from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from dropturk.base.prepared import prepared
from dropturk.base.rows import update_rows
from dropturk.datasets.models import Crop
from dropturk.jobs.models import Alert, Answer, Job, Progress, Shift, Standing, Task
from dropturk.jobs.models.totals import Counters
from dropturk.quality.tallies import Tally, confidence_band

COUNTED_STATES = {Task.State.DONE: "done", Task.State.REVIEW: "in_review", Task.State.HELD: "held"}
# What the totals need to know of a task.
OUTCOME = ("state", "closed_by", "flag", "is_audit", "model_credit")


@contextmanager
def open_books(job: Job, now: datetime | None = None) -> Iterator["Books"]:
    """A transaction in which nobody else changes this job's tasks, answers or totals."""
    with transaction.atomic():
        (progress,) = _locked_progress(job)
        books = Books(job, progress, now or timezone.now())
        yield books
        books.save()
    job.progress = progress


def most_milliseconds(job: Job) -> int:
    """Time on one task beyond this is taken for a break, and is not paid."""
    return 3_600_000 if job.template.kind == "page" else 60_000


def pay_for(job: Job, answers: float, milliseconds: float) -> Decimal:
    if not (pool := job.pool):
        return Decimal(0)
    hours = Decimal(milliseconds) / 3_600_000
    return round(pool.pay_per_answer * Decimal(answers) + pool.pay_per_hour * hours, 6)


class Books:
    def __init__(self, job: Job, progress: Progress, now: datetime) -> None:
        self.job, self.progress, self.now = job, progress, now
        self.standings: dict[int, Standing] = {}
        self._changes: dict[tuple[int, datetime], Counter[str]] = defaultdict(Counter)

    def load(self, workers: Iterable[int]) -> None:
        """Bring these workers' records into `standings`."""
        if missing := set(workers) - self.standings.keys():
            self.standings |= {row.worker_id: row for row in standings_of(self.job, missing)}

    def count_task(self, task: Task, times: int = 1) -> None:
        """Add a task, as it now stands, to the totals. With `times=-1`, take it out of them."""
        if task.state == Task.State.GOLD:
            return
        progress = self.progress
        progress.tasks += times
        if total := COUNTED_STATES.get(Task.State(task.state)):
            setattr(progress, total, getattr(progress, total) + times)
        if task.state == Task.State.DONE:
            progress.confidence += times * task.confidence
            if task.crop and task.crop.is_blind:
                progress.blind_done += times
                progress.blind_confidence += times * task.confidence
            progress.model_labelled += times * (task.closed_by == Task.Closer.MODEL)
            progress.audits += times * task.is_audit
            progress.audits_failed += times * (task.is_audit and (task.model_credit or 0) < 0.5)
            if task.flag:
                progress.flags[task.flag] = progress.flags.get(task.flag, 0) + times

    def count_tasks(self, tasks: QuerySet[Task], times: int) -> None:
        kinds = tasks.values(*OUTCOME, "crop__split", "crop__is_drift_sample")
        for group in kinds.annotate(size=Count("pk"), sure=Sum("confidence")):
            alike = Task(**{f: group[f] for f in OUTCOME}, confidence=group["sure"] / group["size"])
            alike.crop = Crop(
                split=group["crop__split"], is_drift_sample=group["crop__is_drift_sample"]
            )
            self.count_task(alike, times * group["size"])

    def count_work(self, answer: Answer, *, is_undo: bool) -> None:
        """Add an answer's time and pay. An undo takes time, but is not a second answer."""
        most = most_milliseconds(self.job)
        self.add(answer, milliseconds=min(answer.milliseconds, most), answers=not is_undo)
        self.progress.answers += not is_undo

    def count_vote(self, answer: Answer, times: int = 1) -> None:
        """Add what a counted answer says of its worker's habits. An undo takes it out again."""
        if answer.flag:
            self.add(answer, **{answer.flag: times})
        if answer.lease.is_planted:
            self.add(answer, planted=times, planted_caught=times * (not answer.fell_for_plant))

    def credit(self, answer: Answer, credit: float | None) -> None:
        """Revise the chance that an answer is right. The caller saves the answer."""
        right = (credit or 0) - (answer.credit or 0)
        judged = (credit is not None) - (answer.credit is not None)
        answer.credit = credit
        self.add(answer, right=right, judged=judged)
        self.progress.right += right
        self.progress.judged += judged
        if answer.task.state == Task.State.GOLD:
            self.add(answer, gold_right=round(right), gold_asked=judged)

    def add(self, answer: Answer, **amounts: float) -> None:
        """Add to the counters of the answer's worker, in all and for the answer's hour."""
        hour = answer.answered_at.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        self._changes[answer.worker_id, hour].update(amounts)
        _add_to(self.standings[answer.worker_id], amounts)

    def charge(self, worker_id: int, amount: Decimal) -> None:
        """Add a cost that does not come by the answer, such as a crowd's reward for a batch."""
        self.add(Answer(worker_id=worker_id, answered_at=self.now), pay=amount)  # type: ignore[arg-type]
        self.progress.spent += amount

    def band(self, crop: Crop) -> Tally:
        """How the model that read this crop has done, where it was about as confident."""
        return Tally(*self.progress.bands.get(_band_name(crop), ()))

    def credit_model(self, task: Task, crop: Crop, credit: float | None) -> None:
        if task.model_band != _band_name(crop):  # It is new, or another model has read it since.
            task.model_band, task.model_credit = _band_name(crop), None
        right, judged = self.band(crop)
        self.progress.bands[task.model_band] = [
            right + (credit or 0) - (task.model_credit or 0),
            judged + (credit is not None) - (task.model_credit is not None),
        ]
        task.model_credit = credit

    def alert(self, kind: str, message: str, **about: int) -> None:
        """Raise an alert, unless the same one is open."""
        defaults = {"message": message, "created_at": self.now}
        Alert.objects.get_or_create(defaults, job=self.job, kind=kind, closed_at=None, **about)

    def save(self) -> None:
        self._save_shifts()
        changed = {worker for worker, _ in self._changes}
        update_rows([self.standings[worker] for worker in sorted(changed)], _STANDING_FIELDS)
        update_rows([self.progress], _PROGRESS_FIELDS)

    def _save_shifts(self) -> None:
        if not self._changes:
            return
        workers, hours = map(set, zip(*self._changes, strict=True))
        rows = _shifts(self.job, workers, hours)
        known = {(shift.worker_id, shift.hour): shift for shift in rows}
        old: list[Shift] = []
        new: list[Shift] = []
        for (worker, hour), amounts in self._changes.items():
            shift = known.get((worker, hour)) or Shift(job=self.job, worker_id=worker, hour=hour)
            _add_to(shift, amounts)
            pay = pay_for(self.job, amounts["answers"], amounts["milliseconds"])
            shift.pay += pay
            self.standings[worker].pay += pay
            self.progress.spent += pay
            (old if shift.pk else new).append(shift)
        update_rows(old, _COUNTER_FIELDS)
        Shift.objects.bulk_create(new)


@prepared
def _locked_progress(job: Job) -> QuerySet[Progress]:
    return Progress.objects.select_for_update().filter(job=job)


@prepared
def standings_of(job: Job, workers: Collection[int], *, lock: bool = False) -> QuerySet[Standing]:
    standings = Standing.objects.filter(job=job, worker__in=workers)
    return standings.select_for_update() if lock else standings


@prepared
def _shifts(job: Job, workers: Collection[int], hours: Collection[datetime]) -> QuerySet[Shift]:
    return Shift.objects.filter(job=job, hour__in=hours, worker__in=workers)


def _band_name(crop: Crop) -> str:
    return f"{crop.read_by_id}/{confidence_band(crop.confidence)}"


def _add_to(counters: Standing | Shift, amounts: Mapping[str, float]) -> None:
    for name, amount in amounts.items():
        if name in _COUNTER_FIELDS:
            setattr(counters, name, getattr(counters, name) + amount)
        else:
            counters.flags[name] = counters.flags.get(name, 0) + amount


_COUNTER_FIELDS = [field.name for field in Counters._meta.fields]
_STANDING_FIELDS = [
    *_COUNTER_FIELDS,
    "recent_accuracy",
    "shown_accuracy",
    "failed_lately",
    "clocked_to",
]
_PROGRESS_FIELDS = [field.name for field in Progress._meta.fields if not field.primary_key]
