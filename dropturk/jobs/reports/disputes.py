"""The answers behind a label, or behind the lack of one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.db.models import Prefetch, Q, QuerySet

from dropturk.accounts.models import User
from dropturk.audit.models import Event
from dropturk.datasets.models import Crop, Document
from dropturk.jobs import field_labels
from dropturk.jobs.models import Answer, Gold, Job, Task, WorkerRecord
from dropturk.quality.align import merge
from dropturk.quality.tallies import worker_accuracy

NEIGHBOURS = 3


@dataclass(slots=True)
class Candidate:
    """One reading of a disputed crop, and who stands behind it."""

    text: str
    flag: str = ""
    detail: dict | None = None
    # Empty for a reading that was pieced together from the others.
    backers: list[str] = field(default_factory=list)
    # The summed accuracy of its workers. It only orders and merges the list.
    weight: float = 0


@dataclass(frozen=True, slots=True)
class Dispute:
    task: Task
    crop: Crop
    candidates: list[Candidate]
    # The crop among the words beside it, or nothing if it stands alone.
    line: list[Crop]

    @property
    def rivals(self) -> list[tuple[Candidate, Candidate]]:
        """Each candidate, with the best supported other text to compare it with."""
        texts = [candidate for candidate in self.candidates if candidate.text]
        return [(c, next((other for other in texts if other is not c), c)) for c in self.candidates]


def visible_tasks(viewer: User) -> QuerySet[Task]:
    """Those that this person follows, and whose crop or page they may see."""
    followed = Task.objects.filter(job__in=Job.objects.visible_to(viewer))
    return followed.about(Document.objects.visible_to(viewer))


def first_ids(job_id: int) -> Iterator[int]:
    """The id of the job's first task in each state: one step through its index for each."""
    tasks = Task.objects.filter(job=job_id).order_by("state", "pk").values_list("state", "pk")
    state = ""
    while first := tasks.filter(state__gt=state).first():
        state, pk = first
        yield pk


def in_review(viewer: User, job: Job) -> QuerySet[Task]:
    return visible_tasks(viewer).filter(job=job, state=Task.State.REVIEW).order_by("pk")


def disputes(job: Job, tasks: QuerySet[Task]) -> list[Dispute]:
    counted = Answer.objects.counted().select_related("worker", "lease").order_by("pk")
    loaded = tasks.select_related("crop__image").prefetch_related(Prefetch("answers", counted))
    crops = {task: task.crop for task in loaded if task.crop}
    workers = {answer.worker_id for task in crops for answer in task.answers.all()}
    records = {r.worker_id: r for r in job.worker_records.filter(worker__in=workers)}
    lines = lines_around(list(crops.values()))
    return [
        Dispute(task, crop, candidates(task, crop, records), lines.get(crop.pk, []))
        for task, crop in crops.items()
    ]


def candidates(task: Task, crop: Crop, records: dict[int, WorkerRecord]) -> list[Candidate]:
    """The best supported first."""
    found: dict[tuple[str, str], Candidate] = {}
    for answer in task.answers.all():
        if answer.fell_for_plant:
            continue
        new = Candidate(answer.text, answer.flag, answer.detail)
        candidate = found.setdefault((answer.text, answer.flag), new)
        record = records[answer.worker_id]
        candidate.backers.append(f"{answer.worker}{' (paused)' if record.is_paused else ''}")
        candidate.weight += 0 if record.is_paused else worker_accuracy(record.tally)
    if crop.reading and not crop.is_blind:
        candidate = found.setdefault((crop.reading, ""), Candidate(crop.reading))
        candidate.backers.append("the model" if candidate.backers else "The model")
        candidate.weight += crop.confidence / 2
    ranked = sorted(found.values(), key=lambda candidate: -candidate.weight)
    if typed := [candidate for candidate in ranked if candidate.text and candidate.weight]:
        merged = "".join(merge([c.text for c in typed], [c.weight for c in typed])).strip()
        if merged and (merged, "") not in found:
            ranked.insert(0, Candidate(merged))
    return ranked


def lines_around(crops: Sequence[Crop]) -> dict[int, list[Crop]]:
    near = Q(pk__in=[])
    for crop in crops:
        if crop.page_id:
            reach = (crop.position - NEIGHBOURS, crop.position + NEIGHBOURS)
            near |= Q(page=crop.page_id, line=crop.line, position__range=reach)
    lines = defaultdict(list)
    for word in Crop.objects.current().filter(near).select_related("image").order_by("position"):
        lines[word.page_id, word.line].append(word)
    around = {
        crop.pk: [
            word
            for word in lines[crop.page_id, crop.line]
            if abs(word.position - crop.position) <= NEIGHBOURS
        ]
        for crop in crops
    }
    return {pk: line for pk, line in around.items() if len(line) > 1}


def trace(crop: Crop) -> QuerySet[Answer]:
    """Every answer ever given about a crop, counted or not."""
    answers = Answer.objects.filter(task__crop=crop)
    return answers.select_related("worker", "job", "task", "lease").order_by("pk")


def decisions(crop: Crop) -> QuerySet[Event]:
    """What reviewers have done about a crop, from the audit log."""
    about = Q(subject_type="crop", subject_id=crop.pk)
    about |= Q(subject_type="task", subject_id__in=crop.tasks.values("pk"))
    return Event.objects.filter(about).select_related("actor").order_by("pk")


def gold_of(viewer: User, job: Job) -> QuerySet[Gold]:
    """The job's gold questions that this person may see, the suspect ones first."""
    visible = job.gold.filter(
        task__crop__document__in=Document.objects.visible_to(viewer),
        task__crop__label__is_gold=True,
    )
    return visible.select_related("task__crop__label").order_by("-is_suspect", "-failed", "pk")


def gold_pages_of(viewer: User, job: Job) -> QuerySet[Gold]:
    """The same for a job of fields."""
    pages = field_labels.standing_decisions(job.template).filter(is_gold=True).values("page")
    visible = job.gold.filter(task__in=visible_tasks(viewer), task__page__in=pages)
    return visible.select_related("task__page__document").order_by("-is_suspect", "-failed", "pk")
