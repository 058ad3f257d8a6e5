"""Bringing tasks into line with their answers: closing, asking again, reviewing or reopening.

Settling looks only at how things now stand, so it can be repeated, and one rule serves a new
answer, an undo, a pause, a pause undone and a correction.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from django.db.models import QuerySet

from dropturk.base.prepared import prepared
from dropturk.base.rows import insert_rows, update_rows
from dropturk.datasets.actions import save_labels
from dropturk.datasets.models import Crop, Flag, Label, Origin
from dropturk.jobs.ballots import count_votes, known_label, model_vote
from dropturk.jobs.books import Books, open_books
from dropturk.jobs.flags import Detail, agreed_detail, follow_flag
from dropturk.jobs.gold import is_right
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Answer, Job, Place, Task
from dropturk.jobs.routing import Workforce
from dropturk.quality.stopping import Step
from dropturk.quality.votes import Reading

AT_A_TIME = 500
CHANGING_FIELDS = [
    "state",
    "closed_at",
    "closed_by",
    "flag",
    "confidence",
    "is_final",
    "is_audit",
    "model_credit",
    "model_band",
]


def settle(books: Books, task_ids: Collection[int]) -> None:
    if task_ids:
        sitting = Sitting(books, task_ids)
        sitting.settle()
        sitting.save()


def settle_crops(crop_ids: Collection[int]) -> None:
    """Bring every job's tasks into line with these crops, whose labels were set from outside."""
    by_job = defaultdict(list)
    for crops in _in_batches(crop_ids):
        for job_id, task_id in Task.objects.filter(crop__in=crops).values_list("job", "pk"):
            by_job[job_id].append(task_id)
    for job in Job.objects.filter(pk__in=by_job).order_by("pk"):
        with open_books(job) as books:
            for task_ids in _in_batches(by_job[job.pk]):
                settle(books, task_ids)


def _in_batches(ids: Iterable[int]) -> Iterator[list[int]]:
    rest = iter(ids)
    while batch := list(islice(rest, AT_A_TIME)):
        yield batch


@prepared
def _tasks(ids: Collection[int]) -> QuerySet[Task]:
    return Task.objects.filter(pk__in=ids).select_related("crop__label", "gold")


@prepared
def _answers_to(tasks: Collection[int]) -> QuerySet[Answer]:
    return Answer.objects.filter(task__in=tasks).select_related("lease").order_by("pk")


@prepared
def _wanted_places(tasks: Collection[int]) -> QuerySet[Place, tuple[int, int]]:
    return Place.objects.filter(task__in=tasks, is_wanted=True).values_list("task", "pk")


class Sitting:
    """A batch of tasks with all their answers, changed in memory and written back together."""

    def __init__(self, books: Books, task_ids: Collection[int], *workers: int) -> None:
        """`workers` are those who are about to add answers."""
        self.books, self.job = books, books.job
        self.tasks = {task.pk: task for task in _tasks(task_ids)}
        self.answers: dict[int, list[Answer]] = defaultdict(list)
        for answer in _answers_to(task_ids):
            answer.task = answer.lease.task = self.tasks[answer.task_id]
            self.answers[answer.task_id].append(answer)
        self.wanted: dict[int, set[int]] = defaultdict(set)
        for task_id, place_id in _wanted_places(task_ids):
            self.wanted[task_id].add(place_id)
        books.load([*workers, *(a.worker_id for answers in self.answers.values() for a in answers)])

        self.workforce = Workforce(self.job)
        self.new_answers: list[Answer] = []
        self.changed_answers: set[Answer] = set()
        self.spent_places: list[int] = []
        self.new_places: list[Place] = []
        self.labels: list[Label] = []
        self.unlabelled: list[int] = []

    def each_task(self) -> Iterator[Task]:
        """The tasks in turn. Whatever the loop does to one is carried into the job's totals."""
        for task in self.tasks.values():
            self.books.count_task(task, -1)
            yield task
            self.books.count_task(task)

    def counted(self, task: Task) -> list[Answer]:
        return [answer for answer in self.answers[task.pk] if answer.place_id]

    def settle(self) -> None:
        for task in self.each_task():
            counted = self.counted(task)
            if task.crop is None:
                self._settle_page(task, counted)
            elif task.state == Task.State.GOLD:
                label = None if task.gold.is_suspect else known_label(self.job, task.crop)
                self._mark(counted, label)
            elif label := known_label(self.job, task.crop):
                self._settle_known(task, task.crop, counted, label)
            elif task.crop.is_retired or self._is_labelled_elsewhere(task, task.crop):
                if task.state != Task.State.DONE:
                    self.close(task, Task.Closer.PEOPLE, "", 1.0)
                task.is_final = True
            elif not task.is_final and task.state != Task.State.HELD:
                self._settle_by_vote(task, task.crop, counted)

    def save(self) -> None:
        # A superseded answer gives up its place before the next revision takes it.
        update_rows(self.changed_answers, ["place", "credit"])
        insert_rows(self.new_answers)
        update_rows(self.tasks.values(), CHANGING_FIELDS)
        update_rows([Place(pk=pk, is_wanted=False) for pk in self.spent_places], ["is_wanted"])
        insert_rows(self.new_places)
        save_labels(self.labels)
        if self.unlabelled:
            Label.objects.filter(crop__in=self.unlabelled).delete()

    def credit(self, answer: Answer, credit: float | None) -> None:
        if credit != answer.credit:
            self.books.credit(answer, credit)
            if answer.pk:
                self.changed_answers.add(answer)

    def close(self, task: Task, closer: str, flag: str, confidence: float) -> None:
        if task.state != Task.State.DONE:
            task.state, task.closed_at = Task.State.DONE, self.books.now
            if answers := self.answers[task.pk]:
                self.books.add(answers[-1], closed=1)
        task.closed_by, task.flag, task.confidence = closer, flag, confidence
        self.withdraw_places(task)

    def impose(self, task: Task, label: Label, detail: Detail) -> None:
        """Close a task on a reviewer's word."""
        assert task.crop
        self._settle_known(task, task.crop, self.counted(task), label)
        task.is_final = True
        self.give_label(task, task.crop, label, detail)

    def send_to_review(self, task: Task) -> None:
        self._reopen(task, Task.State.REVIEW)
        self.withdraw_places(task)

    def strand(self, task: Task) -> None:
        """Put it in review, for want of people. Its places stay, for anyone who turns up first."""
        self._reopen(task, Task.State.REVIEW)

    def withdraw_places(self, task: Task) -> None:
        self.spent_places += self.wanted.pop(task.pk, ())

    def ask_again(self, task: Task, more: int = 1) -> None:
        """Open the task with at least this many places to fill."""
        self._reopen(task, Task.State.OPEN)
        missing = more - len(self.wanted[task.pk])
        lane = Place.Lane.AGAIN
        self.new_places += (Place(job=self.job, task=task, lane=lane) for _ in range(missing))

    def _reopen(self, task: Task, state: Task.State) -> None:
        if task.state == Task.State.DONE and task.crop_id and self._gave_label(task):
            self.unlabelled.append(task.crop_id)
        task.state, task.closed_at, task.closed_by = state, None, ""
        task.flag, task.confidence = "", 0

    def _gave_label(self, task: Task) -> bool:
        return bool(task.flag) or KINDS[self.job.template.kind].gives_text

    def _is_labelled_elsewhere(self, task: Task, crop: Crop) -> bool:
        """Whether the crop's label is newer than this task's say: from a page or a later job."""
        label = getattr(crop, "label", None)
        if label is None or task.is_final:
            return False
        if task.closed_at:
            return label.labelled_at > task.closed_at
        return bool(label.text) and label.origin != Origin.MODEL

    def _mark(self, answers: Iterable[Answer], label: Label | None) -> None:
        for answer in answers:
            self.credit(answer, float(is_right(self.job, answer, label)) if label else None)

    def _settle_page(self, task: Task, counted: Sequence[Answer]) -> None:
        if counted:
            self.close(task, Task.Closer.PEOPLE, "", 1.0)

    def _settle_known(self, task: Task, crop: Crop, counted: list[Answer], label: Label) -> None:
        if task.is_final and task.flag == Flag.MISORIENTED:
            return  # Its answers are about the crop as it lay before it was turned.
        self._mark(counted, label)
        if counted and (model := model_vote(self.books, crop)):
            self.books.credit_model(task, crop, float(model.reading.text == label.text))
        self.close(task, Task.Closer.REVIEWER, label.flag, 1.0)

    def _settle_by_vote(self, task: Task, crop: Crop, counted: Sequence[Answer]) -> None:
        books = self.books
        voters = []
        for answer in counted:
            if answer.fell_for_plant:
                self.credit(answer, 0.0)
            elif not books.standings[answer.worker_id].is_paused:
                voters.append(answer)
        if not voters:
            if task.model_credit is not None:
                books.credit_model(task, crop, None)
            if counted:
                self._seek_more(task, self.job.answers_at_first)
            return

        model = model_vote(books, crop)
        count = count_votes(books, task, crop, voters, model)
        if model:
            books.credit_model(task, crop, count.chances[model.reading])
        for answer in counted:
            if any(answer is voter for voter in voters):
                self.credit(answer, count.chances[answer.reading] if count.is_witnessed else None)
            elif count.step == Step.CLOSE and not answer.fell_for_plant:
                self.credit(answer, count.chances.get(answer.reading, 0.0))

        if count.step == Step.CLOSE:
            self._close_by_vote(task, crop, voters, count.reading, count.confidence)
        elif count.step == Step.REVIEW:
            self.send_to_review(task)
        else:
            self._seek_more(task, max(1, self.job.answers_at_first - len(voters)))

    def _seek_more(self, task: Task, more: int) -> None:
        met = {answer.worker_id for answer in self.answers[task.pk]}
        is_waiting = self.wanted[task.pk] and task.state == Task.State.OPEN
        self.ask_again(task, more)
        if not (is_waiting or self.workforce.has_someone_besides(met)):
            self.strand(task)

    def _close_by_vote(
        self, task: Task, crop: Crop, voters: Sequence[Answer], reading: Reading, confidence: float
    ) -> None:
        backers = [answer for answer in voters if answer.reading == reading] or voters
        saw_it = any(answer.lease.suggestion for answer in backers)
        self.close(task, Task.Closer.PEOPLE, reading.flag, confidence)
        origin = Origin.SUGGESTED if saw_it else Origin.BLIND
        label = Label(text=reading.text, flag=reading.flag, origin=origin, confidence=confidence)
        self.give_label(task, crop, label, agreed_detail(answer.detail for answer in backers))

    def give_label(self, task: Task, crop: Crop, label: Label, detail: Detail) -> None:
        """Label a closed task's crop. With neither text nor flag, nothing was found wrong."""
        had = getattr(crop, "label", None)
        if follow_flag(self.books, task, crop, detail):
            return
        if label.text or label.flag:
            label.crop_id, label.labelled_at = crop.pk, self.books.now
            task.closed_at = self.books.now
            self.labels.append(label)
        elif had and had.flag:
            self.unlabelled.append(crop.pk)
