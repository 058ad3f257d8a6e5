"""A reviewer's last word on the fields of a page."""

from collections.abc import Sequence

from django.core.exceptions import PermissionDenied
from django.db import transaction

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.datasets.models import BROWSING_ROLES, Document, Origin, Page
from dropturk.jobs import audited, field_labels
from dropturk.jobs.models import FieldDecision, Template
from dropturk.jobs.outcomes import lock_outcomes, record_field_decisions, take_back_field_decision
from ocr_bridge.fields.schema import Value

CHANGED = "This page's label has changed since you opened it. Look at it again."


@transaction.atomic
def decide(
    actor: User,
    template: Template,
    page: Page,
    values: Sequence[Value],
    *,
    is_gold: bool | None = None,
    seen: int | None = None,
) -> None:
    """Set all of a page's values. Those who answered it are credited anew against these.

    `seen` is the id of the decision that the reviewer was looking at, or 0 if there was none.
    """
    standing = _standing(actor, template, page)
    was_gold = bool(standing and standing.is_gold)
    is_gold = was_gold if is_gold is None else is_gold
    if is_gold != was_gold:
        actor.require(Role.MANAGER)
    given = field_labels.checked(template.field_schema, values, (page.width, page.height))
    decision = FieldDecision(
        page=page,
        template=template,
        values=field_labels.stored(given),
        origin=Origin.REVIEWED,
        is_gold=is_gold,
    )
    if standing and (standing.values, was_gold) == (decision.values, is_gold):
        return
    if seen not in (None, standing.pk if standing else 0):
        raise Refused(CHANGED)
    record_field_decisions(page.document.dataset_id, [decision])
    record(actor, audited.DECIDED, page, template=template.pk, gold=is_gold)


@transaction.atomic
def take_back(actor: User, template: Template, page: Page, decision_id: int) -> None:
    standing = _standing(actor, template, page)
    if not standing or standing.pk != decision_id:
        raise Refused(CHANGED)
    take_back_field_decision(page.document.dataset_id, standing)
    record(actor, audited.TOOK_BACK_DECISION, page, template=template.pk)


def _standing(actor: User, template: Template, page: Page) -> FieldDecision | None:
    actor.require(*BROWSING_ROLES)
    lock_outcomes(page.document.dataset_id)
    if not Document.objects.visible_to(actor).filter(pk=page.document_id).exists():
        raise PermissionDenied("You may not see this document.")
    return field_labels.standing_decisions(template).filter(page=page).first()
