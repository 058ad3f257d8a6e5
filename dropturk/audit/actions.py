"""Writing to the log. Each app declares what it logs in its own `audited.py`."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model
from django.utils import timezone

from dropturk.audit.models import Event
from dropturk.base.statements import execute_each

# Written out, since the ORM cannot name a partial index as the target of a conflict.
ADD_OR_EXTEND_SIGHTING = """
    INSERT INTO audit_event
        (at, last_at, hour, actor_id, action, subject_id, subject_type, detail, is_safe_to_undo)
    VALUES (%s, %s, %s, %s, %s, %s, 'document', '{}', TRUE)
    ON CONFLICT (actor_id, action, subject_type, subject_id, hour) WHERE hour IS NOT NULL
    DO UPDATE SET last_at = excluded.last_at
    WHERE excluded.last_at > COALESCE(audit_event.last_at, audit_event.at)
"""


@dataclass(frozen=True)
class Action:
    """Something that the log records, in the past tense, such as "signed".

    Restoring a backup undoes all that was done since. It is refused when that includes an action
    not marked `safe_to_undo`. Mark one only if undoing it can never bring back data or access that
    was taken away, nor make paid work payable again.
    """

    verb: str
    _: KW_ONLY
    safe_to_undo: bool = False


def record(actor: AbstractBaseUser, action: Action, subject: Model, **detail: object) -> None:
    """Call it inside the change's own transaction."""
    Event.objects.create(
        actor_id=actor.pk,
        action=action.verb,
        is_safe_to_undo=action.safe_to_undo,
        subject_type=str(subject._meta.model_name),
        subject_id=subject.pk,
        detail=detail,
    )


def record_seen(
    actor: AbstractBaseUser,
    document_ids: Iterable[int],
    how: Literal["saw", "downloaded", "exported"] = "saw",
) -> None:
    """Log that pixels or text of these documents were served, in one query."""
    database, now = connections[DEFAULT_DB_ALIAS], timezone.now()
    hour = now.replace(minute=0, second=0, microsecond=0)
    times = [database.ops.adapt_datetimefield_value(time) for time in (now, now, hour)]
    # Sorted, so that two tabs of one person lock their rows in the same order.
    if rows := [[*times, actor.pk, how, pk] for pk in sorted(set(document_ids))]:
        execute_each(database, ADD_OR_EXTEND_SIGHTING, rows)
