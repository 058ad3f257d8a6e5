from collections.abc import Collection

import httpx
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.addresses import http_url
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.webhooks import audited
from dropturk.webhooks.events import event, job_stages
from dropturk.webhooks.models import AllowedOrigin, Delivery, Topic, Webhook, topics_open_to

MOST_WEBHOOKS = 10


def origin_of(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


@transaction.atomic
def allow_origin(actor: User, origin: str) -> AllowedOrigin:
    """Let anyone's webhooks go to any path at this scheme, host and port."""
    actor.require(Role.ADMIN)
    url = http_url(origin)
    if url.raw_path != b"/":
        raise Refused(f"Every path there would be allowed, so give only {origin_of(url)}")
    allowed, is_new = AllowedOrigin.objects.get_or_create(origin=origin_of(url))
    if is_new:
        record(actor, audited.ALLOWED_ORIGIN, allowed, origin=allowed.origin)
    return allowed


@transaction.atomic
def remove_origin(actor: User, allowed: AllowedOrigin) -> None:
    """Its webhooks are switched off, and stay so if it is allowed again."""
    actor.require(Role.ADMIN)
    if AllowedOrigin.objects.filter(pk=allowed.pk).delete()[0]:
        Webhook.objects.filter(origin=allowed.origin).update(is_on=False)
        record(actor, audited.REMOVED_ORIGIN, allowed, origin=allowed.origin)


@transaction.atomic
def create_webhook(actor: User, url: str, topics: Collection[str]) -> Webhook:
    if not topics or not set(topics) <= set(topics_open_to(actor)):
        raise Refused("Choose one or more of the topics that your roles let you follow.")
    if actor.webhooks.count() >= MOST_WEBHOOKS:
        raise Refused(f"You have {MOST_WEBHOOKS} webhooks. Delete one first.")
    origin = origin_of(http_url(url))
    _require_allowed(origin)
    chosen = [topic for topic in Topic.values if topic in topics]
    webhook = actor.webhooks.create(
        url=url.strip(), origin=origin, topics=chosen, job_stages=job_stages(actor)
    )
    # The rest of the address is left out, since receivers often put a key in it.
    record(actor, audited.CREATED_WEBHOOK, webhook, origin=origin, topics=chosen)
    return webhook


@transaction.atomic
def switch_on(actor: User, webhook: Webhook) -> None:
    """Deliveries that were waiting are sent. What happened while it was off is not."""
    _require_owner(actor, webhook)
    _require_allowed(webhook.origin)
    if Webhook.objects.in_force().contains(webhook):
        return
    now, row = timezone.now(), Webhook.objects.filter(pk=webhook.pk)
    row.update(is_on=True, switched_on_at=now, resting_until=now, job_stages=job_stages(actor))
    record(actor, audited.SWITCHED_ON_WEBHOOK, webhook)


@transaction.atomic
def switch_off(actor: User, webhook: Webhook) -> None:
    _require_owner(actor, webhook)
    if Webhook.objects.filter(pk=webhook.pk, is_on=True).update(is_on=False):
        record(actor, audited.SWITCHED_OFF_WEBHOOK, webhook)


@transaction.atomic
def delete_webhook(actor: User, webhook: Webhook) -> None:
    _require_owner(actor, webhook)
    if Webhook.objects.filter(pk=webhook.pk).delete()[0]:
        record(actor, audited.DELETED_WEBHOOK, webhook, origin=webhook.origin)


@transaction.atomic
def send_test(actor: User, webhook: Webhook) -> Delivery:
    _end_rest(actor, webhook)
    delivery = event("webhook.test", timezone.now(), webhook=webhook.pk)
    delivery.webhook = webhook
    delivery.save()
    return delivery


@transaction.atomic
def resend(actor: User, delivery: Delivery) -> None:
    """Send it again now, under the same id. One that had been given up gets one more attempt."""
    _end_rest(actor, delivery.webhook)
    Delivery.objects.filter(pk=delivery.pk).update(status=Status.WAITING, due_at=timezone.now())


def _end_rest(actor: User, webhook: Webhook) -> None:
    _require_owner(actor, webhook)
    if not Webhook.objects.in_force().filter(pk=webhook.pk).update(resting_until=timezone.now()):
        raise Refused("This webhook is off. Switch it on first.")


def _require_allowed(origin: str) -> None:
    if not AllowedOrigin.objects.filter(origin=origin).exists():
        raise Refused(f"An admin must first allow webhooks to {origin}")


def _require_owner(actor: User, webhook: Webhook) -> None:
    if webhook.owner_id != actor.pk:
        raise PermissionDenied("This webhook is somebody else's.")
