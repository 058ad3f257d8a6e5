"""What follows from an agreed flag. Blank and unreadable crops need only their label."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from dropturk.datasets.crops import turn_crop
from dropturk.datasets.models import Crop, Flag, Label
from dropturk.jobs.books import Books
from dropturk.jobs.filling import make_places
from dropturk.jobs.models import Task

# A crop that people still call misoriented after this many turns keeps that as its label.
MOST_TURNS = 3

Detail = dict[str, Any]


def agreed_detail(details: Iterable[Detail | None]) -> Detail:
    """The turn and the script that most of the agreeing answers gave."""
    given = [detail or {} for detail in details]
    if not any(given):
        return {}
    return {
        key: Counter(detail.get(key) for detail in given).most_common(1)[0][0]
        for key in ("turn", "script")
    }


def follow_flag(books: Books, task: Task, crop: Crop, detail: Detail) -> bool:
    """Act on a task that has just closed. Says whether its crop is asked again, unlabelled."""
    if task.flag == Flag.NON_ENGLISH:
        record_script(crop, detail)
    if task.flag != Flag.MISORIENTED:
        if detail.get("turn"):  # They turned it to read it.
            turn_crop(crop, detail["turn"])
            task.is_final = True
        return False
    if task.turns >= MOST_TURNS:
        return False

    turn_crop(crop, detail.get("turn") or 180)
    Label.objects.filter(crop=crop).delete()
    task.is_final = True
    again = Task.objects.create(job=books.job, crop=crop, turns=task.turns + 1)
    books.count_task(again)
    make_places(books.job, Task.objects.filter(pk=again.pk))
    return True


def record_script(crop: Crop, detail: Detail) -> None:
    crop.script = detail.get("script") or "Zzzz"
    crop.save(update_fields=["script"])
