"""What rules and runs do by themselves: start runs, and move on models that have earned it."""

from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from dropturk.base.errors import Refused
from dropturk.base.work import UNFINISHED
from dropturk.datasets.models import Origin
from dropturk.registry.actions import locked_live_model
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model
from dropturk.training import rollout
from dropturk.training.actions import start_run
from dropturk.training.labels import for_training
from dropturk.training.models import Comparison, Rule, Run

CANARY_PERCENT = 10
ON_TRIAL = (Stage.SHADOW, Stage.CANARY)
NEXT_STAGE: dict[str, Stage] = {
    Stage.CANDIDATE: Stage.SHADOW,
    Stage.SHADOW: Stage.CANARY,
    Stage.CANARY: Stage.LIVE,
}


def new_labels(rule: Rule) -> int:
    """Training labels from people since the rule's last run."""
    labels = for_training(rule.owner, rule.datasets.all()).exclude(origin=Origin.MODEL)
    if last := rule.runs.order_by("pk").last():
        labels = labels.filter(labelled_at__gt=last.created_at)
    return labels.count()


def start_due_runs() -> None:
    """A rule acts with its owner's rights, as they stand today."""
    for rule in Rule.objects.all():
        if new_labels(rule) >= rule.every_labels:
            try:
                _start_run(rule)
                message = ""
            except (Refused, PermissionDenied) as reason:
                message = str(reason)
            Rule.objects.filter(pk=rule.pk).update(message=message)


@transaction.atomic
def _start_run(rule: Rule) -> None:
    """A rule waits for its last model's trial, or a busy team would never get one to live."""
    if Rule.objects.select_for_update().filter(pk=rule.pk) and not (
        rule.runs.filter(status__in=UNFINISHED).exists()
        or (rule.promotes and rule.runs.filter(model__stage__in=ON_TRIAL).exists())
    ):
        start_run(rule.owner, list(rule.datasets.all()), rule.minutes, goal=str(rule), rule=rule)


def begin_trial(model: OcrModel) -> None:
    """Called when a model has been scored. One that a person has moved is left to them."""
    rule = Rule.objects.filter(runs__model=model, promotes=True).first()
    with_specialists = Q(decides_rereading=True) & ~Q(incumbent=live_model())
    is_first = model.comparisons.exclude(with_specialists).count() == 1
    if rule and is_first and model.stage == Stage.CANDIDATE:
        _advance(rule, model)


def begin_rereading(comparison: Comparison) -> None:
    """Called when a comparison has been scored. It acts with the rights that its owner has now."""
    if not comparison.decides_rereading:
        return
    try:
        _take_over_datasets(comparison.pk)
    except (Refused, PermissionDenied) as reason:
        message = f"Its model could not take over the waiting words. {reason}"
        Run.objects.filter(model=comparison.challenger).update(message=message)


@transaction.atomic
def _take_over_datasets(comparison_id: int) -> None:
    live = locked_live_model()
    comparison = Comparison.objects.get(pk=comparison_id)
    model, result = comparison.challenger, comparison.result
    is_wanted = model.run.wants_rereading and model.stage != Stage.RETIRED
    if is_wanted and result and result.suits_specialist:
        for dataset in comparison.datasets.all():
            # One that was given another model meanwhile keeps it, since that was not compared.
            if (dataset.model or live) == comparison.incumbent:
                rollout.assign(comparison.owner, dataset, model)


def advance_trials() -> None:
    for rule in Rule.objects.filter(promotes=True):
        due = timezone.now() - timedelta(hours=rule.trial_hours)
        on_trial = OcrModel.objects.filter(run__rule=rule, stage__in=ON_TRIAL, staged_at__lte=due)
        for model in on_trial:
            _advance(rule, model)


def _advance(rule: Rule, model: OcrModel) -> None:
    """One stage on, or out of the trial if the gate has closed since the last one."""
    with suppress(Refused, PermissionDenied):
        if not rollout.objections(model):
            rollout.promote(rule.owner, model, NEXT_STAGE[model.stage], CANARY_PERCENT)
        elif model.stage in ON_TRIAL:
            rollout.roll_back(rule.owner, model)
