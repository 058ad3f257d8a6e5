"""Sending deliveries, as version 1.0 of the Standard Webhooks specification describes it."""

import asyncio
import hmac
import time
from base64 import b64decode, b64encode
from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus

import httpx
import msgspec
from django.db import transaction
from django.utils import timezone

from dropturk.base.work import Status
from dropturk.webhooks.models import Delivery, Webhook

TIMEOUT_SECONDS = 15
# The specification's schedule, which gives up after three days.
RETRY_DELAYS = [
    timedelta(seconds=5),
    *(timedelta(minutes=minutes) for minutes in (5, 30)),
    *(timedelta(hours=hours) for hours in (2, 5, 10, 14, 20, 24)),
]
# How long a whole webhook is left alone after one delivery fails again, and at most when it asks.
REST, LONGEST_REST = timedelta(minutes=1), timedelta(hours=1)


@dataclass(frozen=True)
class Outcome:
    description: str
    status_code: int = 0
    retry_after: timedelta = timedelta()


def send_due(seconds: float) -> None:
    """Each round sends every webhook its oldest delivery at once, so a slow one delays few."""
    end = time.monotonic() + seconds
    if not (deliveries := next_deliveries()):
        return
    with asyncio.Runner() as runner:
        client = httpx.AsyncClient(follow_redirects=False, timeout=None)
        while deliveries:
            outcomes = runner.run(attempt_all(client, deliveries))
            for delivery, outcome in zip(deliveries, outcomes, strict=True):
                record_attempt(delivery, outcome)
            deliveries = next_deliveries() if time.monotonic() < end else []
        runner.run(client.aclose())


def next_deliveries() -> list[Delivery]:
    now = timezone.now()
    webhooks = Webhook.objects.in_force().filter(resting_until__lte=now)
    oldest = (hook.deliveries.filter(due_at__lte=now).order_by("due_at", "pk") for hook in webhooks)
    return [delivery for due in oldest for delivery in due[:1]]


async def attempt_all(client: httpx.AsyncClient, deliveries: list[Delivery]) -> list[Outcome]:
    return await asyncio.gather(*(attempt(client, delivery) for delivery in deliveries))


async def attempt(client: httpx.AsyncClient, delivery: Delivery) -> Outcome:
    """The time limit is for the whole exchange, and the response's body is never read."""
    event = {"type": delivery.type, "timestamp": delivery.occurred_at, "data": delivery.data}
    body, webhook = msgspec.json.encode(event), delivery.webhook
    if not (secret := webhook.secret):
        return Outcome("Not sent: its secret was lost when the site's secret key changed")
    headers = signed_headers(secret, f"msg_{delivery.message_id.hex}", body)
    try:
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            client.stream("POST", webhook.url, content=body, headers=headers) as response,
        ):
            return outcome_of(response)
    except TimeoutError:
        return Outcome(f"No answer in {TIMEOUT_SECONDS} seconds")
    except httpx.ConnectError:
        return Outcome("No connection could be made. Check the host, port and certificate")
    except httpx.HTTPError:
        return Outcome("The connection broke")


def signed_headers(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    timestamp, key = int(time.time()), b64decode(secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{b64encode(signature).decode()}",
    }


def outcome_of(response: httpx.Response) -> Outcome:
    code = response.status_code
    description = f"{code} {httpx.codes.get_reason_phrase(code)}".strip()
    if response.is_redirect:
        description += ". Redirects are not followed"
    asked = response.headers.get("Retry-After", "")[:9]
    retry_after = timedelta(seconds=int(asked) if asked.isdecimal() else 0)
    return Outcome(description, code, min(retry_after, LONGEST_REST))


@transaction.atomic
def record_attempt(delivery: Delivery, outcome: Outcome) -> None:
    now, webhook = timezone.now(), Webhook.objects.filter(pk=delivery.webhook_id)
    status, due_at = Status.FAILED, None
    if httpx.codes.is_success(outcome.status_code):
        status = Status.DONE
    elif outcome.status_code == HTTPStatus.GONE:
        webhook.update(is_on=False)
    elif delivery.attempts < len(RETRY_DELAYS):
        delay = RETRY_DELAYS[delivery.attempts]
        status, due_at = Status.WAITING, now + max(delay, outcome.retry_after)
        webhook.update(resting_until=now + max(min(delay, REST), outcome.retry_after))
    Delivery.objects.filter(pk=delivery.pk).update(
        status=status,
        due_at=due_at,
        attempts=delivery.attempts + 1,
        attempted_at=now,
        outcome=outcome.description,
    )
