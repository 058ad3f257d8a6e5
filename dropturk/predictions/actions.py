from typing import Any

from django.db import transaction

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy, strictest
from dropturk.audit.actions import record
from dropturk.base.addresses import http_url
from dropturk.base.errors import Refused
from dropturk.base.validators import require_valid
from dropturk.datasets.actions import require_given, require_sees_all
from dropturk.datasets.models import Dataset
from dropturk.predictions import audited
from dropturk.predictions.calling import Caller, Failure
from dropturk.predictions.links import sample_image
from dropturk.predictions.models import Endpoint, Prereading
from dropturk.predictions.prereading import arrange_readings
from dropturk.predictions.protocols import PROTOCOLS, Image
from dropturk.registry.folders import free_name
from dropturk.registry.models import OcrModel, OutsideEngine, Stage

# Address, prompt and the rest stay as they are, so that one model's predictions are all alike.
CHANGEABLE = ("highest_privacy", "budget", "concurrency", "is_on", "key")


def register_endpoint(actor: User, name: str, protocol: str, **fields: Any) -> tuple[Endpoint, str]:
    """Add a model that answers at an address. Also returns what it read in a sample image."""
    actor.require(Role.ADMIN)
    if protocol not in PROTOCOLS:
        raise Refused("There is no such protocol.")
    model = OcrModel(name=free_name(name), engine=protocol, maker=actor)
    endpoint = Endpoint(model=model, **fields)
    endpoint.url = str(http_url(endpoint.url))
    if protocol == OutsideEngine.OPENAI and not endpoint.served_name:
        raise Refused("Give the name by which the endpoint knows the model.")
    _require_valid(endpoint)
    with Caller(endpoint) as caller:
        [reply] = caller.ask([Image(None, sample_image())])
    if isinstance(reply, Failure):
        raise Refused(f"The endpoint {reply.description}. {reply.excerpt}".strip())
    with transaction.atomic():
        model.name, model.privacy = free_name(name), endpoint.highest_privacy
        model.save()
        endpoint.model, endpoint.requests = model, 1
        endpoint.save()
        record(actor, audited.REGISTERED_ENDPOINT, model, url=endpoint.url, **_terms(endpoint))
    return endpoint, reply.text


@transaction.atomic
def change_endpoint(actor: User, endpoint: Endpoint, **changes: Any) -> None:
    """`changes` are among `CHANGEABLE`. They count from the next request."""
    actor.require(Role.ADMIN)
    endpoint.refresh_from_db(from_queryset=Endpoint.objects.select_for_update(no_key=True))
    if all(getattr(endpoint, name) == value for name, value in changes.items()):
        return
    for name, value in changes.items():
        setattr(endpoint, name, value)
    _require_valid(endpoint)
    endpoint.save()
    # It may learn from what it is sent, so its readings keep the strictest class it ever had.
    endpoint.model.privacy = strictest([endpoint.model.privacy, endpoint.highest_privacy])
    endpoint.model.save(update_fields=["privacy"])
    record(actor, audited.CHANGED_ENDPOINT, endpoint.model, **_terms(endpoint))


def _require_valid(endpoint: Endpoint) -> None:
    require_valid(endpoint, "url", "highest_privacy", "budget", "concurrency")
    if (key := endpoint.key) and not (key.isascii() and key.isprintable()):
        raise Refused("The key holds a character that cannot be sent in a header.")
    if not isinstance(endpoint.options, dict):
        raise Refused("The options must be a JSON object.")


def _terms(endpoint: Endpoint) -> dict[str, Any]:
    return {name: getattr(endpoint, name) for name in CHANGEABLE if name != "key"}


@transaction.atomic
def choose_models(
    actor: User, dataset: Dataset, first: OcrModel | None, second: OcrModel | None
) -> Prereading:
    """Set who pre-reads the data set. Choosing the same again takes up work that failed."""
    actor.require(Role.ENGINEER)
    require_given(actor, dataset)
    require_sees_all(actor, dataset)
    if first and not first.is_outside:
        raise Refused(f"{first} reads whole pages. Make it the data set's specialist instead.")
    if first and first == second:
        raise Refused("Choose two different models.")
    if second and second.has_withdrawn_data:
        raise Refused(f"{second} learnt from a withdrawn document. Choose another model.")
    if retired := [model for model in (first, second) if model and model.stage == Stage.RETIRED]:
        raise Refused(f"{retired[0]} is retired. Choose another model.")
    # The class is asked again before each request.
    for endpoint in Endpoint.objects.filter(model__in=[first, second]):
        if reason := endpoint.barrier(dataset.privacy):
            raise Refused(reason)
    return _start(actor, dataset, first=first, second=second, second_record={})


@transaction.atomic
def stop_prereading(actor: User, model: OcrModel) -> None:
    """For a model that is being retired. The other model of each data set goes on."""
    for place in ("first", "second"):
        for plan in Prereading.objects.filter(**{place: model}):
            choice: dict[str, Any] = {place: None, "owner": plan.owner, "second_record": {}}
            _start(actor, plan.dataset, **choice)


def _imported(name: str) -> OcrModel | None:
    return OcrModel.objects.filter(engine=OutsideEngine.IMPORTED, name__iexact=name).first()


def require_importable(name: str) -> None:
    """Predictions are never added to a model that runs here or answers at an address."""
    if not _imported(name):
        free_name(name)


@transaction.atomic
def imported_model(actor: User, name: str) -> OcrModel:
    """The model of this name whose predictions come from files, which is made if it is new."""
    if model := _imported(name):
        return model
    # Nothing is known of what it learnt from, so it suggests nothing to an outside crowd.
    model = OcrModel.objects.create(
        name=free_name(name),
        engine=OutsideEngine.IMPORTED,
        maker=actor,
        privacy=Privacy.CONFIDENTIAL,
    )
    record(actor, audited.ADDED_IMPORTED_MODEL, model, engine=model.engine)
    return model


def use_imported(actor: User, dataset: Dataset, model: OcrModel, *, reads_first: bool) -> None:
    """After an import of predictions, whose right the caller has checked."""
    plan = Prereading.objects.filter(dataset=dataset).first()
    if reads_first:
        second = plan.second if plan and plan.second != model else None
        plan = _start(actor, dataset, first=model, second=second, second_record={})
    if plan and model in (plan.first, plan.second):
        arrange_readings(plan)  # Now, so that an import that is done has taken effect.


@transaction.atomic
def _start(actor: User, dataset: Dataset, **choice: Any) -> Prereading:
    plan, _ = Prereading.objects.update_or_create({"owner": actor, **choice}, dataset=dataset)
    record(actor, audited.CHOSE_PREREADERS, dataset, first=plan.first_id, second=plan.second_id)
    plan.restart()
    plan.refresh_from_db()
    return plan
