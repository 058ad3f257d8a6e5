"""How a model stands against the live one, as `_standing.html` shows it."""

from typing import Any

from dropturk.accounts.models import User
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import live_model, previous_live_model
from dropturk.training import rollout
from dropturk.training.models import Comparison


def standing(user: User, model: OcrModel) -> dict[str, Any]:
    live = live_model()
    own = Comparison.objects.visible_to(user).filter(challenger=model).order_by("-pk")
    comparison = own.filter(incumbent=live).first() or own.first()
    return {
        "model": model,
        "live": live,
        "previous": previous_live_model() if model == live else None,
        "comparison": comparison,
        "is_scored": not comparison or comparison.is_finished,
        "objections": [] if model == live else rollout.objections(model),
    }
