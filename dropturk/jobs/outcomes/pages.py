"""What follows from the answer to a whole page: its boxes, and a decision on each word."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Max

from dropturk.base.rows import insert_rows
from dropturk.datasets.models import Crop, Origin, Page
from dropturk.datasets.page_edits import EditedWord, redraw
from dropturk.jobs.kinds.page import words_in
from dropturk.jobs.models import Answer, Decision, Task
from dropturk.jobs.outcomes.crop_changes import named_script, note_lost_labels


def take_words(task: Task, answer: Answer, now: datetime) -> list[int]:
    """Put this answer's words in place of any that the task had. Returns the crops it touched."""
    assert task.page
    words = words_in(answer.detail)
    earlier = set(_forget_decisions(task))
    crops, retired = redraw(task.page, words)
    note_lost_labels(retired, now)
    origin = Origin.SUGGESTED if answer.lease.suggestion else Origin.BLIND
    add_decisions(
        [
            Decision(
                crop=crop,
                text=word.text,
                flag=word.flag,
                script=word.script or named_script(crop),
                rotation=crop.rotation,
                origin=origin,
                page_task=task,
                decided_at=now,
            )
            for crop, word in zip(crops, words, strict=True)
            if crop.pk in earlier or not _was_agreed(crop, word)
        ]
    )
    Page.objects.filter(pk=task.page.pk).update(is_complete=True)
    return sorted({*earlier, *retired, *(crop.pk for crop in crops)})


def _was_agreed(crop: Crop, word: EditedWord) -> bool:
    """Repeating what other people have agreed on leaves their label, and its origin, as it is."""
    label = getattr(crop, "label", None)
    if label is None or label.origin == Origin.MODEL:
        return False
    return (label.text, label.flag) == (word.text, word.flag)


def drop_words(task: Task) -> list[int]:
    """Its answer no longer stands. The boxes stay as they were drawn, for the next typist."""
    crops = _forget_decisions(task)
    vouched_for = Decision.objects.filter(origin=Origin.IMPORTED, crop__page=task.page_id)
    if not vouched_for.exists():
        Page.objects.filter(tasks=task).update(is_complete=False)
    return crops


def _forget_decisions(task: Task) -> list[int]:
    crops = list(task.decisions.values_list("crop", flat=True))
    task.decisions.all().delete()
    return crops


def add_decisions(decisions: Sequence[Decision]) -> None:
    """Store them as overruling every task that their crops have so far."""
    tasks = Task.objects.filter(crop__in=[decision.crop_id for decision in decisions])
    newest = dict(tasks.values_list("crop").annotate(Max("pk")))
    for decision in decisions:
        decision.last_task = newest.get(decision.crop_id, 0)
    insert_rows(decisions)
