"""Letting the model label words by itself, where it has proved that it meets the job's target."""

import random
from collections.abc import Callable
from math import ceil

from django.db.models import Exists, OuterRef, Q

from dropturk.base.text import UNREAD_CHARACTER
from dropturk.datasets.models import Origin, Split
from dropturk.jobs.models import Alert, Job, JobTotals, Lease, Task
from dropturk.jobs.outcomes.ledger import open_job
from dropturk.jobs.outcomes.settlement import AT_A_TIME, Settlement
from dropturk.jobs.outcomes.voting import Result, model_record
from dropturk.quality.stopping import may_pass_unseen
from dropturk.quality.tallies import Tally, band_limits, model_accuracy

AUDITED_SHARE = 0.05


def let_some_pass(job: Job) -> bool:
    """Label some unasked words, but for a sample to audit. Says whether there were any."""
    ready = job.tasks.filter(
        _read_in_bands(job, lambda band: may_pass_unseen(band, job.target)),
        ~Exists(Lease.objects.filter(task=OuterRef("pk"))),
        state=Task.State.OPEN,
        is_audit=False,
        crop__split=Split.TRAIN,
        crop__is_drift_sample=False,
        crop__label=None,
    ).exclude(Q(crop__reading="") | Q(crop__reading__contains=UNREAD_CHARACTER))
    if not (found := list(ready.values_list("pk", flat=True)[:AT_A_TIME])):
        return False
    with open_job(job) as ledger:
        ids = list(ready.filter(pk__in=found).values_list("pk", flat=True))
        audited = set(random.sample(ids, ceil(AUDITED_SHARE * len(ids))))
        settlement = Settlement.of_task_ids(ledger, ids)
        for task in map(settlement.tasks.__getitem__, ids):
            if task.pk in audited:
                task.is_audit = True
            elif crop := task.crop:
                sure = model_accuracy(crop.confidence, model_record(ledger.totals(job.pk), crop))
                result = Result(crop.reading, origin=Origin.MODEL, confidence=sure)
                settlement.close(task, Task.Closer.MODEL, result)
        settlement.settle()
    return True


def take_back_some(job: Job) -> bool:
    """Ask people after all, where audits have brought the model's record under the target."""
    failed = _read_in_bands(job, lambda band: band.right < job.target * band.judged)
    passed = job.tasks.filter(failed, state=Task.State.DONE, closed_by=Task.Closer.MODEL)
    if not passed.exists():
        return False
    with open_job(job) as ledger:
        ids = list(passed.values_list("pk", flat=True)[:AT_A_TIME])
        settlement = Settlement.of_task_ids(ledger, ids)
        for pk in ids:
            settlement.ask(settlement.tasks[pk], job.answers_at_first)
        settlement.settle()
        message = "Model-labelled words missed the target and were reopened."
        ledger.alert(job.pk, Alert.Kind.AUDIT, message)
    return True


def _read_in_bands(job: Job, passes: Callable[[Tally], bool]) -> Q:
    """Matches the tasks read by a model at a confidence whose measured record `passes`."""
    matches = Q(pk__in=[])
    for name, tally in JobTotals.objects.get(job=job).bands.items():
        model, band = name.split("/")
        if model.isdigit() and passes(Tally(*tally)):
            low, high = band_limits(int(band))
            matches |= Q(crop__read_by=model, crop__confidence__gte=low, crop__confidence__lt=high)
    return matches
