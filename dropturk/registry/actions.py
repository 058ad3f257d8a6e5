"""Changes of stage. Whether a model has earned one is for `training.rollout` to say."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.registry import audited
from dropturk.registry.models import SERVING, OcrModel, Predecessor, ShadowTally, Stage
from dropturk.registry.serving import bundled_model, live_model
from ocr_bridge.page import Page


def locked_live_model() -> OcrModel:
    """The live model, held until the transaction ends, so that stages change one at a time."""
    bundled_model()
    list(OcrModel.objects.select_for_update().order_by("pk").values("pk"))
    return live_model()


@transaction.atomic
def set_stage(actor: User, model: OcrModel, stage: str, percent: int = 0) -> None:
    """Move a model to a stage, in place of whichever model holds it."""
    actor.require(Role.ENGINEER)
    live = locked_live_model()
    if model == live:
        raise Refused(f"{model} is live. Make another model live in its place, or roll it back.")
    if stage in SERVING:
        model.require_reads_pages()
    if stage == Stage.CANARY and not 0 < percent < 100:
        raise Refused("A canary reads from 1% to 99% of the scans.")
    if stage == Stage.LIVE:
        _move(live, Stage.RETIRED)
        _move(model, stage)
        Predecessor.objects.create(model=live)
    else:
        if stage in SERVING and (holder := OcrModel.objects.filter(stage=stage).first()):
            _move(holder, Stage.CANDIDATE)
        _move(model, stage, percent if stage == Stage.CANARY else 0)
    record(actor, audited.STAGED, model, stage=stage, percent=model.percent)


@transaction.atomic
def roll_back(actor: User, model: OcrModel) -> None:
    """Take a model out of service. If it was live, the one that it replaced is live again."""
    actor.require(Role.ENGINEER)
    locked_live_model()
    model.refresh_from_db()
    if model.stage not in SERVING:
        raise Refused(f"{model} is not in service.")
    restored = None
    if model.stage == Stage.LIVE:
        if not (predecessor := Predecessor.objects.order_by("pk").last()):
            raise Refused(f"No model was live before {model}.")
        restored = predecessor.model
        predecessor.delete()
    _move(model, Stage.CANDIDATE)
    if restored:
        _move(restored, Stage.LIVE)
    record(actor, audited.ROLLED_BACK, model, restored=restored and restored.pk)


def _move(model: OcrModel, stage: str, percent: int = 0) -> None:
    OcrModel.objects.filter(pk=model.pk).update(
        stage=stage, percent=percent, staged_at=timezone.now()
    )
    model.refresh_from_db()


@transaction.atomic
def record_shadow(model: OcrModel, served: Sequence[Page], shadowed: Sequence[Page]) -> None:
    """Count the words on which the shadow model and the one that served a scan disagree."""
    words = differing = 0
    for pair in zip(served, shadowed, strict=True):
        first, second = (Counter(page.text.split()) for page in pair)
        words += first.total() + second.total()
        differing += (first - second).total() + (second - first).total()
    tally, _ = ShadowTally.objects.get_or_create(model=model, day=timezone.localdate())
    ShadowTally.objects.filter(pk=tally.pk).update(
        pages=F("pages") + len(served),
        words=F("words") + words,
        differing=F("differing") + differing,
    )
