from celery import shared_task
from django.db.models import F, Q, QuerySet

from dropturk.jobs import upkeep
from dropturk.jobs.models import Job, Standing


def running_jobs() -> QuerySet[Job]:
    reweighing = Standing.objects.filter(reweigh_below__isnull=False).values("job")
    unfinished = Q(progress__done__lt=F("progress__tasks"))
    return Job.objects.filter(unfinished | Q(pk__in=reweighing) | Q(lets_model_pass=True))


@shared_task
def keep_up() -> None:
    for job in running_jobs():
        upkeep.keep_up(job)


@shared_task
def restock_gold() -> None:
    for job in running_jobs():
        upkeep.restock(job)


SCHEDULE = {keep_up: 20, restock_gold: 300}
