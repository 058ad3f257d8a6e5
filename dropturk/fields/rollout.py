"""Putting a field model into service through the gate, and taking it out again."""

from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.field_models.models import FieldModel
from dropturk.field_models.serving import model_at
from dropturk.fields import audited
from dropturk.fields.actions import require_datasets
from dropturk.fields.models import FieldRun
from dropturk.registry.models import SERVING, Stage
from dropturk.training.gate import Check
from dropturk.training.rollout import GATED


def objections(run: FieldRun) -> list[Check]:
    """What the gate holds against a run's model, by its latest comparison with the live one."""
    if not run.model:
        return [Check("finished", False, "The run has no model.")]
    live = model_at(run.template.name, Stage.LIVE)
    latest = run.comparisons.filter(incumbent=live, figures__isnull=False).order_by("pk").last()
    uncompared = Check("compared", False, f"It has not been compared with {live or 'the rules'}.")
    checks = latest.result.checks if latest and latest.result else [uncompared]
    is_clean = not run.model.has_withdrawn_data
    withdrawn = Check("withdrawn", is_clean, "It learnt from withdrawn data.")
    return [check for check in [*checks, withdrawn] if not check.passed]


@transaction.atomic
def promote(
    actor: User, run: FieldRun, stage: str, percent: int = 0, *, override: bool = False
) -> None:
    """Move a run's model to a stage. An override passes a closed gate, and is audited."""
    model, stage = _locked_model(actor, run), Stage(stage)
    if model.stage == Stage.LIVE:
        raise Refused(f"{model} is live. Make another model live in its place, or roll it back.")
    if stage == Stage.CANARY and not 0 < percent < 100:
        raise Refused("A canary serves from 1% to 99% of the scans.")
    failed = objections(run) if stage in GATED else []
    if failed and not override:
        raise Refused(" ".join([f"The gate refuses {model}.", *(c.message for c in failed)]))
    holder = model_at(model.template_name, stage) if stage in SERVING else None
    if holder:
        _move(holder, Stage.RETIRED if stage == Stage.LIVE else Stage.CANDIDATE)
    replaced = holder if stage == Stage.LIVE else None
    _move(model, stage, percent if stage == Stage.CANARY else 0, replaced=replaced)
    record(actor, audited.STAGED, model, stage=stage, percent=model.percent)
    if failed:
        record(actor, audited.OVERRODE_GATE, model, failed=[check.name for check in failed])


@transaction.atomic
def roll_back(actor: User, run: FieldRun) -> None:
    """Take a model out of service. If it was live, the model or the rules before it serve again."""
    model = _locked_model(actor, run)
    if model.stage not in SERVING:
        raise Refused(f"{model} is not in service.")
    restored = model.fallback if model.stage == Stage.LIVE else None
    _move(model, Stage.CANDIDATE, replaced=None)
    if restored:
        _move(restored, Stage.LIVE)
    record(actor, audited.ROLLED_BACK, model, restored=restored and restored.pk)


def _locked_model(actor: User, run: FieldRun) -> FieldModel:
    """All of the template's models are held, so that their stages change one at a time."""
    require_datasets(actor, run.datasets.all())
    if not run.model:
        raise Refused("This run has no model.")
    rivals = FieldModel.objects.filter(template_name=run.model.template_name)
    list(rivals.select_for_update().order_by("pk").values("pk"))
    run.model.refresh_from_db()
    return run.model


def _move(model: FieldModel, stage: Stage, percent: int = 0, **changes: object) -> None:
    FieldModel.objects.filter(pk=model.pk).update(
        stage=stage, percent=percent, staged_at=timezone.now(), **changes
    )
    model.refresh_from_db()
