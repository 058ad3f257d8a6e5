from collections.abc import Iterable

from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models import Model
from django.utils import timezone

from dropturk.audit.models import Event
from dropturk.base.rows import insert_rows


def record(actor: AbstractBaseUser, action: str, subject: Model, **detail: object) -> None:
    """Log a past-tense `action`, such as "signed". Call it inside the change's own transaction."""
    Event.objects.create(
        actor_id=actor.pk,
        action=action,
        subject_type=str(subject._meta.model_name),
        subject_id=subject.pk,
        detail=detail,
    )


def record_seen(actor: AbstractBaseUser, document_ids: Iterable[int], action: str = "saw") -> None:
    """Log that pixels or text of these documents were served, in one query."""
    hour = timezone.now().replace(minute=0, second=0, microsecond=0)
    sightings = [
        Event(actor_id=actor.pk, action=action, subject_type="document", subject_id=pk, hour=hour)
        for pk in set(document_ids)
    ]
    insert_rows(sightings, if_taken="skip")
