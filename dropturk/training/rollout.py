"""Putting a model into service through the gate, and taking it out again."""

from django.db import transaction
from django.db.models import Q, QuerySet

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.datasets.actions import require_given
from dropturk.datasets.models import Dataset
from dropturk.predictions.actions import stop_prereading
from dropturk.predictions.models import Prereading
from dropturk.registry import actions as registry
from dropturk.registry.models import OcrModel, Stage
from dropturk.registry.serving import live_model, previous_live_model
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
    return [check for check in checks if not check.passed] + data_objections(model)


def data_objections(model: OcrModel) -> list[Check]:
    """The part of the gate that holds for every way into service, with or without a comparison."""
    withdrawn = Check("withdrawn", False, "It learnt from withdrawn data.")
    return [withdrawn] if model.has_withdrawn_data else []


def models_on_offer() -> QuerySet[OcrModel]:
    """Those that a scan may name in place of the live one.

    They are the ones that an engineer has put into service, and those that the gate passes.
    """
    usable = OcrModel.objects.own().exclude(stage__in=[Stage.LIVE, Stage.RETIRED])
    usable = usable.filter(has_withdrawn_data=False)
    scored = Comparison.objects.filter(challenger__in=usable, incumbent__stage=Stage.LIVE)
    latest = {
        each.challenger_id: each.result for each in scored.exclude(figures=None).order_by("pk")
    }
    passed = [pk for pk, result in latest.items() if result and result.passed]
    specialists = Dataset.objects.exclude(model=None).values("model")
    return usable.filter(Q(pk__in=passed) | Q(stage=Stage.CANARY) | Q(pk__in=specialists))


def require_on_offer(model: OcrModel) -> None:
    if model != live_model() and not models_on_offer().contains(model):
        raise Refused(f"{model} is not in service, and has not passed the gate.")


@transaction.atomic
def promote(
    actor: User, model: OcrModel, stage: str, percent: int = 0, *, override: bool = False
) -> None:
    """Move a model to a stage. An override passes a closed gate, and the audit log says so."""
    actor.require(Role.ENGINEER)
    live = registry.locked_live_model()
    model.refresh_from_db()
    if stage in GATED and model != live:
        model.require_reads_pages()
        _pass_gate(actor, model, objections(model), override)
    registry.set_stage(actor, model, Stage(stage), percent)
    if stage == Stage.LIVE:
        _keep_in_service(actor, live)
        Rereading.objects.create().enqueue()
    elif stage == Stage.RETIRED:
        for dataset in Dataset.objects.filter(model=model):
            _set_specialist(actor, dataset, None)
        stop_prereading(actor, model)


@transaction.atomic
def roll_back(actor: User, model: OcrModel, *, override: bool = False) -> None:
    """Take a model out of service. The one that it replaced needs no new comparison to return."""
    actor.require(Role.ENGINEER)
    if model == registry.locked_live_model() and (previous := previous_live_model()):
        _pass_gate(actor, previous, data_objections(previous), override)
        Rereading.objects.create().enqueue()
    registry.roll_back(actor, model)


@transaction.atomic
def assign(
    actor: User, dataset: Dataset, model: OcrModel | None, *, override: bool = False
) -> None:
    """Have a specialist read one data set. Without a model, it follows the live one again."""
    actor.require(Role.ENGINEER)
    require_given(actor, dataset)
    registry.locked_live_model()
    _set_specialist(actor, dataset, model)
    if model:
        model.require_reads_pages()
        model.refresh_from_db()
        _pass_gate(actor, model, data_objections(model), override)
        _keep_in_service(actor, model)


def _pass_gate(actor: User, model: OcrModel, failed: list[Check], override: bool) -> None:
    if failed and not override:
        raise Refused(" ".join([f"The gate refuses {model}.", *(c.message for c in failed)]))
    if failed:
        record(actor, audited.OVERRODE_GATE, model, failed=[check.name for check in failed])


def _set_specialist(actor: User, dataset: Dataset, model: OcrModel | None) -> None:
    Dataset.objects.filter(pk=dataset.pk).update(model=model)
    record(actor, audited.CHOSE_MODEL, dataset, model=model and model.pk)
    Rereading.objects.create().enqueue()


def _keep_in_service(actor: User, model: OcrModel) -> None:
    """A retired model reads nothing, so a specialist or a second voter stays a candidate."""
    is_used = Q(pk__in=Dataset.objects.values("model"))
    is_used |= Q(pk__in=Prereading.objects.values("second"))
    if OcrModel.objects.filter(is_used, pk=model.pk, stage=Stage.RETIRED).exists():
        registry.set_stage(actor, model, Stage.CANDIDATE)
