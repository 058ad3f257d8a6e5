"""Starting and stopping runs, comparisons and rules."""

from collections.abc import Collection

from django.db import transaction

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import strictest
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.validators import require_valid
from dropturk.base.work import UNFINISHED, Status, finish
from dropturk.datasets.actions import require_given
from dropturk.datasets.models import Dataset
from dropturk.exports.actions import require_access
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import bundled_model, live_model
from dropturk.training import audited
from dropturk.training.labels import for_training, in_one_case
from dropturk.training.models import Comparison, Rule, Run
from ocr_bridge.errors import NotInstalled
from ocr_bridge.train.finetune import require_packages


def default_parent() -> OcrModel:
    """The live model, or else the nearest ancestor that can be trained on."""
    trainable = (model for model in live_model().lineage() if model.is_trainable)
    return next(trainable, None) or bundled_model()


@transaction.atomic
def start_run(
    actor: User,
    datasets: Collection[Dataset],
    minutes: float = 10,
    *,
    goal: str = "",
    parent: OcrModel | None = None,
    seed: int = 0,
    uses_readings: bool = False,
    ignores_case: bool | None = None,
    rereads: bool = False,
    rule: Rule | None = None,
    repeat_of: Run | None = None,
) -> Run:
    """Queue a run on the training labels of these data sets that the actor may see.

    Unless told, it ignores case if the labels of a data set are all in one.
    """
    _require_trainable(actor, datasets)
    parent = parent or default_parent()
    if parent.has_withdrawn_data:
        raise Refused(f"{parent} learnt from a withdrawn document. Start from another model.")
    if not parent.is_trainable:
        raise Refused(f"{parent} is another engine's model. Only native models can be trained.")
    if not uses_readings and not for_training(actor, datasets).exclude(text="").exists():
        raise Refused("There are no training labels here that you may see. Label some words first.")
    run = Run(
        owner=actor,
        rule=rule,
        repeat_of=repeat_of,
        goal=goal,
        parent=parent,
        minutes=minutes,
        seed=seed,
        uses_readings=uses_readings,
        ignores_case=in_one_case(actor, datasets) if ignores_case is None else ignores_case,
        rereads=rereads,
        privacy=strictest([parent.privacy, *(dataset.privacy for dataset in datasets)]),
    )
    require_valid(run, "minutes", "seed", "goal")
    run.save()
    run.datasets.set(datasets)
    record(actor, audited.STARTED, run, datasets=_ids(datasets), parent=parent.pk)
    run.enqueue()
    return run


def repeat_run(actor: User, run: Run) -> Run:
    """Train again on the same snapshot, from the same parent, with the same settings and seed."""
    _require_visible(actor, run)
    if not run.snapshot:
        raise Refused("This run's snapshot was never made, or has been deleted.")
    require_access(actor, run.snapshot)
    settings = ("goal", "parent", "seed", "uses_readings", "ignores_case")
    same = {name: getattr(run, name) for name in settings}
    return start_run(actor, list(run.datasets.all()), run.minutes, repeat_of=run, **same)


@transaction.atomic
def cancel_run(actor: User, run: Run) -> None:
    _require_visible(actor, run)
    unfinished = Run.objects.select_for_update().filter(pk=run.pk, status__in=UNFINISHED)
    if not unfinished:
        raise Refused("This run has already ended.")
    finish(unfinished, Status.CANCELLED)
    record(actor, audited.CANCELLED_RUN, run)


@transaction.atomic
def start_comparison(
    actor: User, challenger: OcrModel, incumbent: OcrModel, datasets: Collection[Dataset]
) -> Comparison:
    _require_datasets(actor, datasets)
    if challenger == incumbent:
        raise Refused("Choose two different models.")
    ignores_case = in_one_case(actor, datasets)
    comparison = queue_comparison(actor, challenger, incumbent, datasets, ignores_case)
    record(actor, audited.STARTED, comparison, datasets=_ids(datasets))
    return comparison


def queue_scoring(run: Run, model: OcrModel) -> None:
    """Compare a run's new model with the live one, and with any specialist that it may replace."""
    datasets, live, rereads = list(run.datasets.all()), live_model(), run.wants_rereading
    specialists = {dataset.model for dataset in datasets if dataset.model and rereads} - {live}
    for specialist in specialists:
        its_own = [dataset for dataset in datasets if dataset.model == specialist]
        queue_comparison(run.owner, model, specialist, its_own, run.ignores_case, rereads)
    queue_comparison(run.owner, model, live, datasets, run.ignores_case, rereads)


def queue_comparison(
    owner: User,
    challenger: OcrModel,
    incumbent: OcrModel,
    datasets: Collection[Dataset],
    ignores_case: bool,
    decides_rereading: bool = False,
) -> Comparison:
    comparison = Comparison.objects.create(
        owner=owner,
        challenger=challenger,
        incumbent=incumbent,
        ignores_case=ignores_case,
        decides_rereading=decides_rereading,
    )
    comparison.datasets.set(datasets)
    comparison.enqueue()
    return comparison


@transaction.atomic
def create_rule(
    actor: User,
    datasets: Collection[Dataset],
    every_labels: int,
    minutes: float = 10,
    promotes: bool = False,
    trial_hours: float = 24,
    rereads: bool = False,
) -> Rule:
    _require_trainable(actor, datasets)
    rule = Rule(
        owner=actor,
        every_labels=every_labels,
        minutes=minutes,
        promotes=promotes,
        trial_hours=trial_hours,
        rereads=rereads,
    )
    require_valid(rule, "every_labels", "minutes", "trial_hours")
    rule.save()
    rule.datasets.set(datasets)
    powers = {"promotes": promotes, "rereads": rereads}
    record(actor, audited.CREATED_RULE, rule, datasets=_ids(datasets), **powers)
    return rule


@transaction.atomic
def delete_rule(actor: User, rule: Rule) -> None:
    """Its runs stay, and their models go no further by themselves."""
    _require_visible(actor, rule)
    record(actor, audited.DELETED_RULE, rule)
    rule.delete()


def _require_trainable(actor: User, datasets: Collection[Dataset]) -> None:
    _require_datasets(actor, datasets)
    try:
        require_packages()
    except NotInstalled as reason:
        raise Refused(str(reason)) from reason


def _require_datasets(actor: User, datasets: Collection[Dataset]) -> None:
    actor.require(Role.ENGINEER)
    if not datasets:
        raise Refused("Choose at least one data set.")
    for dataset in datasets:
        require_given(actor, dataset)


def _require_visible(actor: User, row: Run | Rule) -> None:
    _require_datasets(actor, list(row.datasets.all()))


def _ids(datasets: Collection[Dataset]) -> list[int]:
    return sorted(dataset.pk for dataset in datasets)
