"""Tasks with their answers and slots, changed in memory and written back together."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from operator import attrgetter

from dropturk.base.rows import insert_rows, update_rows
from dropturk.base.statements import pipelined
from dropturk.datasets.models import Crop
from dropturk.jobs import queries
from dropturk.jobs.models import Answer, AnswerSlot, Decision, Task
from dropturk.jobs.outcomes.amounts import Amounts, amounts_of, change
from dropturk.jobs.outcomes.ledger import Ledger
from dropturk.jobs.outcomes.voting import Result

RESULT_FIELDS = list(Result.__slots__)
CHANGING_FIELDS = [
    *RESULT_FIELDS,
    "state",
    "is_stranded",
    "is_accepted",
    "is_audit",
    "closed_at",
    "closed_by",
    "model_credit",
    "model_band",
]
changing_values = attrgetter(*CHANGING_FIELDS)


class TaskBatch:
    """It notes what each task added to the totals when it was loaded, and posts the difference.

    So no rule has to remember which totals it affects.
    """

    def __init__(self, ledger: Ledger, tasks: Iterable[Task], crops: Iterable[Crop] = ()) -> None:
        self.ledger = ledger
        self.tasks = {task.pk: task for task in sorted(tasks, key=attrgetter("pk"))}
        self.crops = {crop.pk: crop for crop in crops}
        for task in self.tasks.values():
            task.job = ledger.job(task.job_id)
            if task.crop:  # Tasks about one crop share one copy of it.
                task.crop = self.crops.setdefault(task.crop.pk, task.crop)
        self.decisions: dict[int, list[Decision]] = defaultdict(list)
        for decision in queries.decisions_on(self.crops.keys()):
            self.decisions[decision.crop_id].append(decision)
        self._answers: dict[int, list[Answer]] = defaultdict(list)
        self._load_answers()
        self._wanted_slots: dict[int, set[int]] = defaultdict(set)
        for task_id, slot_id in queries.wanted_slots(self.tasks.keys()):
            self._wanted_slots[task_id].add(slot_id)

        self._as_loaded = {pk: changing_values(task) for pk, task in self.tasks.items()}
        self._posted = {pk: self.amounts(task) for pk, task in self.tasks.items()}
        self.new_answers: list[Answer] = []
        self._changed_answers: set[Answer] = set()
        self._closed_slots: list[int] = []
        self._new_slots: dict[int, list[AnswerSlot]] = {}

    def _load_answers(self) -> None:
        workers = defaultdict(set)
        for answer in queries.answers_to(self.tasks.keys()):
            answer.task = answer.lease.task = self.tasks[answer.task_id]
            self._answers[answer.task_id].append(answer)
            workers[answer.job_id].add(answer.worker_id)
        for job_id, worker_ids in workers.items():
            self.ledger.load_records(job_id, worker_ids)

    def answers(self, task: Task) -> list[Answer]:
        """All that it ever got, oldest first."""
        return self._answers[task.pk]

    def counted(self, task: Task) -> list[Answer]:
        return [answer for answer in self._answers[task.pk] if answer.slot_id]

    def wanted_slots(self, task: Task) -> Collection[int]:
        return self._wanted_slots[task.pk]

    def amounts(self, task: Task) -> Amounts:
        return amounts_of(task.job, task, self._answers[task.pk])

    def add_answer(self, answer: Answer) -> None:
        self._answers[answer.task_id].append(answer)
        self.new_answers.append(answer)
        if answer.slot_id in self._wanted_slots[answer.task_id]:
            self._wanted_slots[answer.task_id].remove(answer.slot_id)
            self._closed_slots.append(answer.slot_id)

    def supersede(self, answer: Answer) -> None:
        answer.slot_id = answer.credit = None
        self._note_change(answer)

    def credit(self, answer: Answer, credit: float | None) -> None:
        if credit != answer.credit:
            answer.credit = credit
            self._note_change(answer)

    def _note_change(self, answer: Answer) -> None:
        if answer.pk:
            self._changed_answers.add(answer)

    def close(self, task: Task, closer: str, result: Result) -> None:
        closed_at = task.closed_at or self.ledger.now
        self.move(task, Task.State.DONE, result)
        task.closed_at, task.closed_by = closed_at, closer

    def move(self, task: Task, state: Task.State, result: Result | None = None) -> None:
        """Only an open task has slots on offer, so that its state tells the truth about it."""
        task.state, task.is_stranded = state, False
        task.closed_at, task.closed_by = None, ""
        result = result or Result()
        for name in RESULT_FIELDS:
            setattr(task, name, getattr(result, name))
        if state != Task.State.OPEN:
            self._closed_slots += self._wanted_slots.pop(task.pk, ())
            self._new_slots.pop(task.pk, None)

    def ask(self, task: Task, answers: int = 1) -> None:
        """Open the task with at least this many slots to fill."""
        self.move(task, Task.State.OPEN)
        lane = AnswerSlot.Lane.AGAIN if self._answers[task.pk] else AnswerSlot.Lane.FIRST
        missing = answers - len(self._wanted_slots[task.pk])
        self._new_slots[task.pk] = [
            AnswerSlot(job_id=task.job_id, task=task, lane=lane) for _ in range(missing)
        ]

    def strand(self, task: Task) -> None:
        """Put it in review, because nobody is left to answer it."""
        self.move(task, Task.State.REVIEW)
        task.is_stranded = True

    def post(self, task: Task) -> None:
        """Bring the totals up to date with this task, so that the next one's vote sees them."""
        amounts = self.amounts(task)
        self.ledger.post(change(self._posted[task.pk], amounts))
        self._posted[task.pk] = amounts

    def save(self) -> None:
        changed = [t for pk, t in self.tasks.items() if changing_values(t) != self._as_loaded[pk]]
        closed = [AnswerSlot(pk=pk, is_wanted=False) for pk in self._closed_slots]
        with pipelined():
            # A superseded answer gives up its slot before the next revision takes it.
            update_rows(self._changed_answers, ["slot", "credit"])
            insert_rows(self.new_answers)
            update_rows(changed, CHANGING_FIELDS)
            update_rows(closed, ["is_wanted"])
            insert_rows([slot for slots in self._new_slots.values() for slot in slots])
