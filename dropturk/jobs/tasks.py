from datetime import timedelta

from celery import shared_task
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from dropturk.jobs import upkeep
from dropturk.jobs.models import HourlyWork, Job, WorkerRecord


def running_jobs() -> QuerySet[Job]:
    reweighing = WorkerRecord.objects.filter(reweigh_below__isnull=False).values("job")
    unfinished = Q(progress__done__lt=F("progress__tasks"))
    # The last audits of a finished job may yet reopen what the model labelled.
    lately = HourlyWork.objects.filter(
        job=OuterRef("pk"), hour__gt=timezone.now() - timedelta(hours=2)
    )
    audited = Q(Exists(lately), progress__model_labelled__gt=0)
    return Job.objects.filter(unfinished | Q(pk__in=reweighing) | audited)


@shared_task
def keep_up() -> None:
    for job in running_jobs():
        upkeep.keep_up(job)


@shared_task
def restock_gold() -> None:
    for job in running_jobs().filter(ended_at=None):
        upkeep.restock(job)


SCHEDULE = {keep_up: 20, restock_gold: 300}
