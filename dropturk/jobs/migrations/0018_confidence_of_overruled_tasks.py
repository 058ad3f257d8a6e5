"""A task that a typed page overruled is as sure as that page's word, in its job's totals too.

The first release closed it as certain, or left it the confidence of votes that no longer count.
"""

from django.db import migrations
from django.db.models import Exists, F, OuterRef, Q, Sum

UNCHECKED = 0.88
IS_BLIND = Q(crop__split="test", crop__is_spare=False) | Q(crop__is_drift_sample=True)


def doubt_overruled_tasks(apps, schema_editor):
    database = schema_editor.connection.alias
    Decision, JobTotals, Task = (
        apps.get_model("jobs", name) for name in ("Decision", "JobTotals", "Task")
    )
    later = Decision.objects.filter(crop=OuterRef("crop"), last_task__gte=OuterRef("pk"))
    # One whose box was redrawn has no such decision, and no label to doubt.
    typed = Exists(later.exclude(origin__in=["reviewed", "imported"]))
    tasks = Task.objects.using(database).filter(typed, state="done", closed_by="page")
    excess = F("confidence") - UNCHECKED
    sums = {"all": Sum(excess), "blind": Sum(excess, filter=IS_BLIND, default=0.0)}
    for row in tasks.values("job").annotate(**sums):
        JobTotals.objects.using(database).filter(job=row["job"]).update(
            confidence=F("confidence") - row["all"],
            blind_confidence=F("blind_confidence") - row["blind"],
        )
    tasks.update(confidence=UNCHECKED)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0017_field_decisions_by_page")]

    operations = [migrations.RunPython(doubt_overruled_tasks, migrations.RunPython.noop)]
