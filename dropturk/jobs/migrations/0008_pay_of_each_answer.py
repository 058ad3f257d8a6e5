"""Share each hour's stored pay among its answers. No total changes."""

from datetime import timedelta
from decimal import Decimal

from django.db import migrations
from django.db.models import Exists, OuterRef

MILLISECONDS_AN_HOUR = 3_600_000


def forwards(apps, schema_editor):
    Answer, HourlyWork, PayEntry = (
        apps.get_model("jobs", name) for name in ("Answer", "HourlyWork", "PayEntry")
    )
    earlier = Answer.objects.filter(lease=OuterRef("lease"), pk__lt=OuterRef("pk"))
    for work in HourlyWork.objects.select_related("job__pool", "job__template").iterator():
        job = work.job
        answers = Answer.objects.filter(
            job=job,
            worker=work.worker_id,
            answered_at__gte=work.hour,
            answered_at__lt=work.hour + timedelta(hours=1),
        )
        most = MILLISECONDS_AN_HOUR if job.template.kind == "page" else 60_000
        left = PayEntry(job=job, worker_id=work.worker_id, hour=work.hour)
        left.answers, left.milliseconds, left.pay = work.answers, work.milliseconds, work.pay
        paid = list(answers.annotate(is_undo=Exists(earlier)).only("milliseconds").order_by("pk"))
        for answer in paid:
            count, milliseconds = int(not answer.is_undo), min(answer.milliseconds, most)
            # Its share of what is left, so that the last one takes up any rounding.
            if whole := weight(job.pool, left.answers, left.milliseconds):
                answer.pay = round(left.pay * weight(job.pool, count, milliseconds) / whole, 6)
            else:
                answer.pay = Decimal(0)
            left.answers -= count
            left.milliseconds -= milliseconds
            left.pay -= answer.pay
        if work.pay:
            Answer.objects.bulk_update(paid, ["pay"], batch_size=200)
        save_remainder(left)


def weight(pool, answers, milliseconds):
    """Pay at the pool's present rates, which may not be those that the hour was paid at."""
    if pool is None or pool.is_outside:
        return Decimal(0)
    if not (pool.pay_per_answer or pool.pay_per_hour):
        return Decimal(answers)
    return pool.pay_per_answer * answers + pool.pay_per_hour * milliseconds / MILLISECONDS_AN_HOUR


def save_remainder(entry):
    """What no answer accounts for: a crowd's batches, and work on withdrawn documents."""
    about = {"job": entry.job, "worker_id": entry.worker_id, "hour": entry.hour}
    if entry.job.pool and entry.job.pool.is_outside and entry.pay:
        type(entry).objects.create(reason="batch", pay=entry.pay, **about)
        entry.pay = 0
    if entry.answers or entry.milliseconds or entry.pay:
        entry.reason = "withdrawn"
        entry.save()


class Migration(migrations.Migration):
    dependencies = [("jobs", "0007_decisions_behind_labels")]

    operations = [migrations.RunPython(forwards)]
