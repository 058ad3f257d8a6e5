"""Bringing tasks and crops into line with their answers and decisions.

Settling looks only at how things now stand, so it can be repeated, and the same rules serve a new
answer, an undo, a pause, a correction and anything that is taken back.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from dropturk.base.batches import batched
from dropturk.datasets.models import Crop
from dropturk.jobs import queries
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Answer, Decision, Task
from dropturk.jobs.outcomes import field_votes, pages
from dropturk.jobs.outcomes.crop_changes import CropChanges
from dropturk.jobs.outcomes.crop_state import credit_against, standing_decision, work_out
from dropturk.jobs.outcomes.filling import add_task
from dropturk.jobs.outcomes.gold import apply_marks, mark_gold
from dropturk.jobs.outcomes.ledger import Ledger
from dropturk.jobs.outcomes.task_batch import TaskBatch
from dropturk.jobs.outcomes.voting import Result, band_name, count_votes, may_vote, model_vote
from dropturk.jobs.workers.eligibility import Workforce
from dropturk.predictions.votes import second_votes
from dropturk.quality.stopping import NextStep

AT_A_TIME = 500


def in_batches(ids: Iterable[int]) -> Iterator[list[int]]:
    return batched(ids, AT_A_TIME)


def recount(ledger: Ledger, task_ids: Collection[int]) -> None:
    """Count these tasks' votes again, and settle whatever follows."""
    for ids in in_batches(task_ids):
        Settlement.of_task_ids(ledger, ids).settle(recount=ids)


def settle_crops(ledger: Ledger, crop_ids: Collection[int]) -> None:
    """Settle crops whose decisions or boxes have changed, in every job that asks about them."""
    for ids in in_batches(crop_ids):
        Settlement.of_crops(ledger, ids).settle()


class Settlement(TaskBatch):
    """Load one, change the facts in it, and call `settle` once."""

    @classmethod
    def of_tasks(cls, ledger: Ledger, tasks: Collection[Task]) -> "Settlement":
        """These tasks, fetched anew together with the other tasks about their crops."""
        voted_on = {t.crop_id for t in tasks if t.crop_id and t.state != Task.State.GOLD}
        others = {t.pk for t in tasks if not t.crop_id or t.state == Task.State.GOLD}
        about_crops = queries.task_ids_of_crops(voted_on, with_gold=False)
        return cls(ledger, queries.tasks_by_id([*about_crops, *others]))

    @classmethod
    def of_task_ids(cls, ledger: Ledger, ids: Collection[int]) -> "Settlement":
        return cls.of_tasks(ledger, Task.objects.filter(pk__in=ids).only("crop", "state"))

    @classmethod
    def of_crops(cls, ledger: Ledger, ids: Collection[int]) -> "Settlement":
        """These crops with all their tasks, gold included."""
        tasks = queries.task_ids_of_crops(ids, with_gold=True)
        crops = Crop.objects.filter(pk__in=ids).select_related("label")
        return cls(ledger, queries.tasks_by_id(tasks), crops)

    def __init__(self, ledger: Ledger, tasks: Iterable[Task], crops: Iterable[Crop] = ()) -> None:
        crops = list(crops)
        super().__init__(ledger, tasks, crops)
        # A crop that is here only as gold has not had its other tasks loaded, so it is left alone.
        self._tasks_of: dict[int, list[Task]] = {crop.pk: [] for crop in crops}
        for task in self.tasks.values():
            if task.crop_id and task.state != Task.State.GOLD:
                self._tasks_of.setdefault(task.crop_id, []).append(task)
        self._second_votes = second_votes(ledger.dataset, self.crops.values())
        self._next_steps: dict[int, NextStep] = {}
        self._workforces: dict[int, Workforce] = {}

    def settle(self, recount: Collection[int] = ()) -> None:
        """`recount` names the tasks whose votes have changed. The others keep their result."""
        self._recount = set(recount)
        crop_changes = CropChanges(self.ledger.now)
        retyped_crops: list[int] = []
        follow_ups = []
        for task in self.tasks.values():
            if KINDS[task.job.template.kind].gives_values:
                self._settle_fields(task)
                self.post(task)
            elif task.state == Task.State.GOLD:
                mark_gold(self, task, standing_decision(self.decisions[task.crop_id or 0]))
                self.post(task)
            elif task.page_id:
                retyped_crops += self._settle_page(task)
                self.post(task)
        for crop_id, tasks in self._tasks_of.items():
            crop, decision = self.crops[crop_id], standing_decision(self.decisions[crop_id])
            state = work_out(crop, decision, tasks, self.answers, self._has_result)
            if decision:
                for task in state.overruled:
                    self._overrule(task, decision)
            for task in state.cancelled:
                self._cancel(task, crop)
            if state.unfinished:
                self._carry_on(state.unfinished)
            if state.ask_again_in:
                follow_ups.append((state.ask_again_in, crop))
            crop_changes.bring_into_line(crop, state)
            for task in tasks:
                self.post(task)
        self.save()
        crop_changes.save()
        for job, crop in follow_ups:
            add_task(self.ledger, job, crop)
        settle_crops(self.ledger, retyped_crops)

    def voters(self, task: Task) -> list[Answer]:
        answers, record = self.answers(task), self.ledger.record
        return [a for a in answers if may_vote(a, record(task.job_id, a.worker_id))]

    def _has_result(self, task: Task) -> bool:
        is_current = task.has_own_result or task.state in Task.UNFINISHED
        if task.state != Task.State.HELD and (task.pk in self._recount or not is_current):
            self._count_votes(task)
        return task.has_own_result

    def _count_votes(self, task: Task) -> None:
        """Credit the answers, and close the task or note what it needs next."""
        assert task.crop
        crop, voters = task.crop, self.voters(task)
        model = model_vote(self.ledger.totals(task.job_id), task, crop)
        second = self._second_votes.get(crop.pk)
        count = count_votes(self.ledger, task, crop, voters, model, second) if voters else None
        self._credit_model(task, count.chances[model.reading] if count and model else None)
        for answer in self.counted(task):
            if answer.fell_for_plant:
                self.credit(answer, 0.0)
            elif count and any(answer is voter for voter in voters):
                self.credit(answer, count.chances[answer.reading] if count.is_witnessed else None)
            elif count and count.step == NextStep.CLOSE:
                self.credit(answer, count.chances.get(answer.reading, 0.0))

        if count and count.step == NextStep.CLOSE:
            self.close(task, Task.Closer.PEOPLE, count.result)
        elif count or task.closed_by != Task.Closer.MODEL:
            task.closed_by = ""
            self._next_steps[task.pk] = count.step if count else NextStep.ASK_AGAIN

    def _credit_model(self, task: Task, credit: float | None) -> None:
        assert task.crop
        task.model_credit, task.model_band = credit, "" if credit is None else band_name(task.crop)

    def _carry_on(self, task: Task) -> None:
        match self._next_steps.get(task.pk):
            case NextStep.REVIEW:
                self.move(task, Task.State.REVIEW)
            case NextStep.ASK_AGAIN:
                self._seek_answers(task, task.job.answers_at_first - len(self.voters(task)))

    def _seek_answers(self, task: Task, missing: int) -> None:
        workforce = self._workforces.setdefault(task.job_id, Workforce(task.job))
        answered = {answer.worker_id for answer in self.answers(task)}
        if self.wanted_slots(task) or workforce.has_someone_besides(answered):
            self.ask(task, max(1, missing))
        else:
            self.strand(task)

    def _cancel(self, task: Task, crop: Crop) -> None:
        if crop.is_retired and task.state != Task.State.CANCELLED:
            # Whoever redrew its box has dealt with the word, so it counts as done.
            self.close(task, Task.Closer.PAGE, Result(confidence=1.0))
        else:
            self.move(task, Task.State.CANCELLED)

    def _overrule(self, task: Task, decision: Decision) -> None:
        assert task.crop
        counted = self.counted(task)
        if decision.is_trusted:
            for answer in counted:
                self.credit(answer, credit_against(decision, task, answer))
            model = model_vote(self.ledger.totals(task.job_id), task, task.crop)
            if counted and model and decision.gives_label:
                self._credit_model(task, float(model.reading.text == decision.text))
        if task.state != Task.State.CANCELLED:
            closer = Task.Closer.REVIEWER if decision.is_trusted else Task.Closer.PAGE
            self.close(task, closer, Result(flag=decision.flag, confidence=decision.confidence))

    def _settle_page(self, task: Task) -> Sequence[int]:
        """One answer closes a page. Returns the crops whose box or text that has changed."""
        if task.pk not in self._recount or task.state == Task.State.HELD:
            return []
        if voters := self.voters(task):
            self.close(task, Task.Closer.PEOPLE, Result(confidence=1.0))
            return pages.take_words(task, voters[-1], self.ledger.now)
        was_typed = task.state == Task.State.DONE
        if task.job.ended_at:
            self.move(task, Task.State.CANCELLED)
        else:
            self._seek_answers(task, 1)
        return pages.drop_words(task) if was_typed else []

    def _settle_fields(self, task: Task) -> None:
        if task.pk not in self._recount:
            return
        decision, voters = field_votes.standing_decision(task), self.voters(task)
        if task.state not in (Task.State.GOLD, Task.State.CANCELLED):
            self._vote_on_fields(task, voters, is_decided=decision is not None)
        truth = field_votes.truth_of(task, decision, voters)
        marks = [field_votes.credit_for(task, answer, truth) for answer in self.counted(task)]
        if task.state == Task.State.GOLD:
            apply_marks(self, task, marks, is_in_use=bool(decision and decision.is_gold))
        else:
            for answer, mark in zip(self.counted(task), marks, strict=True):
                self.credit(answer, mark)

    def _vote_on_fields(self, task: Task, voters: Sequence[Answer], is_decided: bool) -> None:
        if is_decided:
            self.close(task, Task.Closer.REVIEWER, Result(confidence=1.0))
        elif task.state != Task.State.HELD:
            self._next_steps[task.pk], result = field_votes.count_votes(self.ledger, task, voters)
            if self._next_steps[task.pk] == NextStep.CLOSE:
                self.close(task, Task.Closer.PEOPLE, result)
            elif task.job.ended_at:
                self.move(task, Task.State.CANCELLED)
            else:
                self._carry_on(task)
