"""Drawing the test sample: the words on the test side that people type with no model's help.

Such a word takes about two answers where another takes little more than one, so a large data set
keeps only as many as the gate needs. The rest of its test side is spare.
"""

from math import ceil

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Random

from dropturk.base.rows import update_rows
from dropturk.datasets.models import Crop, Split
from dropturk.jobs.models import Answer, Job, Task

# The gate's 95% margin is 1.96 * sqrt(d / n) on n words, where d is the share of them that only one
# of the two models reads right. That was 3% for a model retrained on forms, where this many words
# keep the margin under one point.
ENOUGH_SAMPLES = 1500
# Words that are added later may be of another kind, so some of those are always drawn.
LEAST_SHARE = 0.1


def draw_test_sample(job: Job, new_tasks: QuerySet[Task]) -> None:
    """Decide, at random, which of the test words in a job's new tasks are spare.

    The draw is by word and not by page, because words from many pages tell the gate more.
    """
    # Once a word has been answered, its label and its job's totals depend on how it was drawn.
    tasks = Task.objects.filter(crop=OuterRef("pk"))
    untouched = Crop.objects.filter(
        ~Exists(Answer.objects.filter(task__crop=OuterRef("pk"))),
        ~Exists(tasks.filter(state=Task.State.DONE)),
        pk__in=new_tasks.values("crop"),
        split=Split.TEST,
        is_drift_sample=False,
    )
    if job.overlap:  # Every word takes the same number of answers, so there is nothing to save.
        untouched.filter(is_spare=True).update(is_spare=False)
    elif count := untouched.update(is_spare=True):
        wanted = max(ENOUGH_SAMPLES - _samples_so_far(job), ceil(LEAST_SHARE * count))
        drawn = untouched.order_by(Random()).values_list("pk", flat=True)[:wanted]
        update_rows([Crop(pk=pk, is_spare=False) for pk in drawn], ["is_spare"])


def _samples_so_far(job: Job) -> int:
    """Those in the data set that have a label, or are being asked."""
    asked = Task.objects.unfinished().filter(crop=OuterRef("pk"))
    samples = Crop.objects.current().test_samples()
    return samples.filter(
        Q(label__isnull=False) | Q(Exists(asked)),
        document__dataset=job.dataset_id,
        document__is_withdrawn=False,
    )[:ENOUGH_SAMPLES].count()
