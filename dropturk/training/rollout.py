"""Putting a model into service through the gate, and taking it out again."""

from django.db import transaction

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.datasets.actions import require_given
from dropturk.datasets.models import Dataset
from dropturk.registry import actions as registry
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model
from dropturk.training import audited
from dropturk.training.gate import Check
from dropturk.training.models import Comparison, Rereading

# The stages in which people get a model's readings.
GATED = (Stage.CANARY, Stage.LIVE)


def objections(model: OcrModel) -> list[Check]:
    """What the gate holds against a model, going by its latest comparison with the live one."""
    live = live_model()
    scored = Comparison.objects.filter(challenger=model, incumbent=live, figures__isnull=False)
    latest = scored.order_by("pk").last()
    if latest and latest.result:
        checks = latest.result.checks
    else:
        checks = [Check("compared", False, f"It has not been compared with {live}, which is live.")]
    withdrawn = Check("withdrawn", not model.has_withdrawn_data, "It learnt from withdrawn data.")
    return [check for check in [*checks, withdrawn] if not check.passed]


@transaction.atomic
def promote(
    actor: User, model: OcrModel, stage: str, percent: int = 0, *, override: bool = False
) -> None:
    """Move a model to a stage. An override passes a closed gate, and the audit log says so."""
    actor.require(Role.ENGINEER)
    registry.locked_live_model()
    model.refresh_from_db()
    failed = objections(model) if stage in GATED and model.stage != Stage.LIVE else []
    if failed and not override:
        raise Refused(" ".join([f"The gate refuses {model}.", *(c.message for c in failed)]))
    registry.set_stage(actor, model, Stage(stage), percent)
    if failed:
        record(actor, audited.OVERRODE_GATE, model, failed=[check.name for check in failed])
    if stage == Stage.LIVE:
        Rereading.objects.create().enqueue()


@transaction.atomic
def roll_back(actor: User, model: OcrModel) -> None:
    was_live = model == registry.locked_live_model()
    registry.roll_back(actor, model)
    if was_live:
        Rereading.objects.create().enqueue()


@transaction.atomic
def assign(actor: User, dataset: Dataset, model: OcrModel | None) -> None:
    """Have a specialist read one data set. Without a model, it follows the live one again."""
    actor.require(Role.ENGINEER)
    require_given(actor, dataset)
    Dataset.objects.filter(pk=dataset.pk).update(model=model)
    record(actor, audited.CHOSE_MODEL, dataset, model=model and model.pk)
    Rereading.objects.create().enqueue()
