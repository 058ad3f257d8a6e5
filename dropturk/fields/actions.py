"""Starting and stopping runs and comparisons, and choosing the fields that scans get."""

from collections.abc import Collection

from django.db import transaction

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import strictest
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.validators import require_valid
from dropturk.base.work import UNFINISHED, Status, finish
from dropturk.datasets.actions import require_given
from dropturk.datasets.models import BROWSING_ROLES, Dataset, Split
from dropturk.field_models.models import ScanTemplate
from dropturk.field_models.serving import model_at
from dropturk.fields import audited, examples
from dropturk.fields.models import FieldComparison, FieldRun
from dropturk.jobs.models import Template
from dropturk.registry.models import Stage
from ocr_bridge.fields.labels import MIN_PAGES
from ocr_bridge.train.finetune import NOT_INSTALLED, can_train


@transaction.atomic
def start_run(
    actor: User, template: Template, datasets: Collection[Dataset], *, goal: str = "", seed: int = 0
) -> FieldRun:
    """Queue a run on the training pages of these data sets that the actor may see."""
    require_datasets(actor, datasets)
    if not can_train():
        raise Refused(NOT_INSTALLED)
    pages = examples.labelled(actor, template, datasets).filter(split=Split.TRAIN).count()
    if pages < MIN_PAGES:
        raise Refused(
            f"Learning needs {MIN_PAGES} labelled training pages that you may see, and there are "
            f"{pages}. Label some more first."
        )
    privacy = strictest(dataset.privacy for dataset in datasets)
    run = FieldRun(owner=actor, template=template, goal=goal, seed=seed, privacy=privacy)
    require_valid(run, "seed", "goal")
    run.save()
    run.datasets.set(datasets)
    record(actor, audited.STARTED, run, datasets=sorted(dataset.pk for dataset in datasets))
    run.enqueue()
    return run


@transaction.atomic
def cancel_run(actor: User, run: FieldRun) -> None:
    require_datasets(actor, run.datasets.all())
    unfinished = FieldRun.objects.select_for_update().filter(pk=run.pk, status__in=UNFINISHED)
    if not unfinished:
        raise Refused("This run has already ended.")
    finish(unfinished, Status.CANCELLED)
    record(actor, audited.CANCELLED_RUN, run)


@transaction.atomic
def start_comparison(actor: User, run: FieldRun) -> FieldComparison:
    """Score the run's model again, on today's test labels and beside today's live model."""
    require_datasets(actor, run.datasets.all())
    if not run.model or run.model.stage == Stage.LIVE:
        raise Refused("Only a model that is not live can be compared with the live one.")
    comparison = queue_comparison(actor, run)
    record(actor, audited.STARTED, comparison, run=run.pk)
    return comparison


def queue_comparison(owner: User, run: FieldRun) -> FieldComparison:
    live = model_at(run.template.name, Stage.LIVE)
    comparison = FieldComparison.objects.create(owner=owner, run=run, incumbent=live)
    comparison.enqueue()
    return comparison


@transaction.atomic
def use_for_scans(actor: User, template: Template, *, is_used: bool = True) -> None:
    """Have new scans get this template's fields, or else go back to the four usual ones."""
    actor.require(*BROWSING_ROLES)
    if is_used:
        choice = {"template_name": template.name}
        _, is_first = ScanTemplate.objects.get_or_create(pk=1, defaults=choice)
        if is_first or ScanTemplate.objects.exclude(**choice).update(**choice):
            record(actor, audited.CHOSE_FOR_SCANS, template)
    elif ScanTemplate.objects.filter(template_name=template.name).delete()[0]:
        record(actor, audited.STOPPED_FOR_SCANS, template)


def require_datasets(actor: User, datasets: Collection[Dataset]) -> None:
    actor.require(Role.ENGINEER)
    if not datasets:
        raise Refused("Choose at least one data set.")
    for dataset in datasets:
        require_given(actor, dataset)
