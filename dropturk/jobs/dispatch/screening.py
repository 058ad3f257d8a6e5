"""Keeping words that look like personal details from outside crowds.

A job is screened when it is filled, so that its manager sees what is held. The pages of each batch
are screened again as it is leased, which covers gold, re-asked crops and text that has changed.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from dropturk.datasets.models import Crop
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import AnswerSlot, Hold, Job, Lease, Task
from dropturk.jobs.models.tasks import is_held_back
from dropturk.jobs.outcomes.holding import hold_tasks
from dropturk.quality.sensitive import Detail, details_in


class _Word(NamedTuple):
    pk: int
    page: int | None
    line: int
    reading: str
    read_by: int | None
    # None without a label, and empty with a flag.
    text: str | None


def screen(job: Job, tasks: QuerySet[Task]) -> None:
    """Hold back those of these tasks that an outside crowd must not see."""
    if not job.is_outside:
        return
    is_of_words = not KINDS[job.template.kind].is_about_pages
    pages = tasks.values("crop__page" if is_of_words else "page")
    # A union, since with an OR the database may read every crop that it has.
    wanted = Crop.objects.filter(page__in=pages).values("pk").union(tasks.values("crop"))
    crops = Crop.objects.current().filter(pk__in=wanted)
    _note_holds(crops)
    held = Hold.objects.in_force().filter(crop__in=crops)
    about = Q(crop__in=held.values("crop")) if is_of_words else Q(is_held_back(), pk__in=tasks)
    caught = Task.objects.filter(about, state=Task.State.OPEN)
    if caught.exists():
        hold_tasks(job, caught)


def passed(job: Job, leases: list[Lease]) -> list[Lease]:
    """Those of these new leases that may be shown. The others are taken back."""
    if not (job.is_outside and leases):
        return leases
    tasks = Task.objects.filter(pk__in=[lease.task_id for lease in leases])
    screen(job, tasks)
    caught = set(tasks.filter(is_held_back()).values_list("pk", flat=True))
    AnswerSlot.objects.filter(task__in=caught, lane=AnswerSlot.Lane.GOLD).close()
    return [lease for lease in leases if lease.task_id not in caught]


def holds_in(job: Job) -> QuerySet[Hold]:
    """What keeps this job's tasks and gold from its crowd."""
    tasks = job.tasks.filter(state__in=[Task.State.HELD, Task.State.GOLD])
    about = Q(crop__in=tasks.values("crop")) | Q(crop__page__in=tasks.values("page"))
    return Hold.objects.in_force().filter(about) if job.is_outside else Hold.objects.none()


def _note_holds(crops: QuerySet[Crop]) -> None:
    rows = crops.annotate(text=F("label__text")).order_by("page", "line", "position", "pk")
    found = dict(_findings(map(_Word._make, rows.values_list(*_Word._fields).iterator())))
    known = dict(Hold.objects.filter(crop__in=crops).values_list("pk", "looks_like"))
    # Releasing a word that nobody had read says nothing of what it has turned out to be.
    new = [
        Hold(crop_id=pk, looks_like=detail)
        for pk, detail in found.items()
        if pk not in known or known[pk] == Detail.UNREAD != detail
    ]
    Hold.objects.bulk_create(
        new,
        update_conflicts=True,
        unique_fields=["crop"],
        update_fields=["looks_like", "is_released"],
    )


def _findings(words: Iterable[_Word]) -> Iterator[tuple[int, Detail]]:
    # A crop that came ready-cut stands alone.
    for _, group in groupby(words, lambda word: word.page or -word.pk):
        page = list(group)
        for word in page:
            if not (word.reading or word.read_by) and word.text is None:
                yield word.pk, Detail.UNREAD
        yield from _details(page)
        if any(word.text and word.text != word.reading for word in page):
            yield from _details([word._replace(reading=word.text or word.reading) for word in page])


def _details(page: Sequence[_Word]) -> Iterator[tuple[int, Detail]]:
    lines = [[word.reading for word in line] for _, line in groupby(page, attrgetter("line"))]
    return ((page[at].pk, detail) for at, detail in details_in(lines).items())
