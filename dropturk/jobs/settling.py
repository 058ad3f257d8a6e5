"""Turning a task's answers into a label."""

from collections import Counter
from collections.abc import Sequence

from django.utils import timezone

from dropturk.datasets.actions import save_labels
from dropturk.datasets.models import Label, Origin
from dropturk.jobs.models import Job, Task


def settle(job: Job, tasks: Sequence[Task]) -> None:
    for task in tasks:
        answers = list(task.answers.exclude(place=None).select_related("lease"))
        if len(answers) < job.overlap:
            continue
        (text, flag), votes = Counter((a.text, a.flag) for a in answers).most_common(1)[0]
        if votes * 2 > len(answers):
            origin = Origin.SUGGESTED if any(a.lease.suggestion for a in answers) else Origin.BLIND
            share = votes / len(answers)
            save_labels(
                [Label(crop_id=task.crop_id, text=text, flag=flag, origin=origin, confidence=share)]
            )
            task.state, task.closed_at = Task.State.DONE, timezone.now()
        else:
            task.state = Task.State.REVIEW
        task.save()
