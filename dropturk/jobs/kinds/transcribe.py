"""Type what one crop says, or flag it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from dropturk.base.errors import Refused
from dropturk.base.text import transcription
from dropturk.datasets.crops import data_url
from dropturk.datasets.models import Crop, CropImage, Document
from dropturk.jobs.kinds.protocol import Reply
from dropturk.jobs.models import Job, Lease, Task, Template


def tasks_for(job: Job, documents: QuerySet[Document]) -> list[Task]:
    asked = Task.objects.exclude(state=Task.State.DONE).filter(crop__isnull=False).values("crop")
    crops = Crop.objects.current().filter(document__in=documents, label=None).exclude(pk__in=asked)
    return [Task(job=job, crop_id=pk) for pk in crops.values_list("pk", flat=True)]


def suggest(job: Job, leases: Sequence[Lease]) -> None:
    for lease in leases:
        crop = lease.task.crop
        if job.template.shows_suggestion and crop and not crop.is_blind:
            lease.suggestion = crop.reading


def present(job: Job, leases: Sequence[Lease]) -> list[dict[str, Any]]:
    images = CropImage.objects.in_bulk([lease.task.crop_id for lease in leases])
    return [
        {
            "lease": lease.pk,
            "image": data_url(images[lease.task.crop_id].data),
            "suggestion": lease.suggestion,
        }
        for lease in leases
    ]


def clean(template: Template, reply: Reply) -> Reply:
    text = transcription(reply.text)
    if bool(text) == bool(reply.flag):
        raise Refused("Type the word or choose a flag, but not both.")
    if reply.flag and reply.flag not in template.flags:
        raise Refused("This job does not offer that flag.")
    return replace(reply, text=text)
