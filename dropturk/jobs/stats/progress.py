from django.db.models import Count, F, Q, QuerySet, Sum

from dropturk.jobs.models import Job, Task


def with_progress(jobs: QuerySet[Job]) -> QuerySet[Job]:
    return jobs.annotate(
        total=Count("tasks"),
        done=Count("tasks", filter=Q(tasks__state=Task.State.DONE)),
        disputed=Count("tasks", filter=Q(tasks__state=Task.State.REVIEW)),
    )


def worker_rows(job: Job) -> list[dict]:
    same = Q(text=F("task__crop__label__text"), flag=F("task__crop__label__flag"))
    rows = (
        job.answers.exclude(place=None)
        .values("worker__name", "worker__email")
        .annotate(
            count=Count("pk"),
            spent=Sum("milliseconds"),
            judged=Count("task__crop__label"),
            agreed=Count("pk", filter=same),
        )
        .order_by("-count")
    )
    return [
        {
            "name": row["worker__name"] or row["worker__email"],
            "answers": row["count"],
            "pace": row["spent"] / 1000 / row["count"],
            "agreement": row["agreed"] / row["judged"] if row["judged"] else None,
        }
        for row in rows
    ]
