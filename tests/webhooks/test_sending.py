import os
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from dropturk.accounts.models import User
from dropturk.base.errors import Refused
from dropturk.webhooks import actions, sending, tasks
from dropturk.webhooks.models import Delivery, Webhook
from tests.api.client import Api
from tests.ops.services import free_port, is_listening, running, wait_until


def let_time_pass():
    Webhook.objects.update(resting_until=timezone.now())
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())


def test_a_failure_is_retried_under_one_id_for_three_days_and_can_be_resent(
    owner, webhook, receiver
):
    receiver.answer, delivery = (500, {}), actions.send_test(owner, webhook)
    waited, ids = timedelta(), set()
    while delivery.due_at:
        assert len(receiver.hears(webhook)) == 1
        ids.add(receiver.requests[0][1]["webhook-id"])
        assert receiver.hears(webhook) == []
        delivery.refresh_from_db()
        waited += (delivery.due_at or delivery.attempted_at) - delivery.attempted_at
        let_time_pass()
    assert (delivery.status, delivery.attempts, waited.days, len(ids)) == ("failed", 10, 3, 1)

    api, receiver.answer = Api(owner), (200, {})
    api.post(f"deliveries/{delivery.pk}/resend")
    receiver.hears(webhook)
    assert [each["outcome"] for each in api.list("deliveries", status="done")] == ["200 OK"]

    Delivery.objects.update(occurred_at=timezone.now() - timedelta(days=31))
    tasks.clear_log()
    assert api.list("deliveries") == []


def test_retry_after_holds_back_the_whole_webhook(owner, webhook, receiver):
    receiver.answer = (429, {"Retry-After": "600"})
    first, _ = (actions.send_test(owner, webhook) for _ in range(2))
    assert len(receiver.hears(webhook)) == 1
    first.refresh_from_db()
    webhook.refresh_from_db()
    assert first.due_at == webhook.resting_until == first.attempted_at + timedelta(minutes=10)


def test_a_redirect_is_not_followed(owner, webhook, receiver):
    receiver.answer = (307, {"Location": f"{receiver.origin}/elsewhere"})
    actions.send_test(owner, webhook)
    receiver.hears(webhook)
    assert [path for path, *_ in receiver.requests] == ["/hook"]
    assert "not followed" in Delivery.objects.get(status="waiting").outcome


def test_gone_switches_it_off(owner, webhook, receiver):
    receiver.answer, api = (410, {}), Api(owner)
    api.post(f"webhooks/{webhook.pk}/test")
    receiver.hears(webhook)
    assert not api.get(f"webhooks/{webhook.pk}")["is_active"]
    assert "is off" in api.refusal(f"webhooks/{webhook.pk}/test")
    api.post(f"webhooks/{webhook.pk}/switch-on")
    assert api.get(f"webhooks/{webhook.pk}")["is_active"]


def test_a_receiver_that_hangs_does_not_keep_the_others_waiting(owner, receiver, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT_SECONDS", 2)
    for path in ("slow", "quick"):
        actions.send_test(
            owner, actions.create_webhook(owner, f"{receiver.origin}/{path}", ["job"])
        )
    tasks.deliver()
    outcomes = Delivery.objects.order_by("pk").values_list("outcome", flat=True)
    assert list(outcomes) == ["No answer in 2 seconds", "204 No Content"]


@pytest.mark.privacy
def test_it_goes_only_where_an_admin_allows(owner, webhook, receiver, admin):
    """These addresses are only refused. Nothing is sent to them."""
    origin, api = receiver.origin, Api(owner)
    for other in (origin.replace("http", "https"), origin[:-1], "http://127.0.0.1"):
        assert "must first allow" in api.refusal("webhooks", url=other, topics=["job"])
    for malformed in ("", "127.0.0.1", "ftp://127.0.0.1", f"{origin}@127.0.0.1", f"{origin}000"):
        with pytest.raises(Refused, match="whole address"):
            actions.create_webhook(owner, malformed, ["job"])
    assert "give only" in Api(admin).refusal("allowed-origins", origin=f"{origin}/hook")

    actions.send_test(owner, webhook)
    Api(admin).delete(f"allowed-origins/{receiver.allowed.pk}")
    assert receiver.hears(webhook) == []
    assert "must first allow" in api.refusal(f"webhooks/{webhook.pk}/switch-on")


@pytest.mark.privacy
def test_a_token_follows_only_the_topics_of_its_own_roles(owner, receiver):
    api = Api(owner, "scan_user")
    assert "your roles" in api.refusal("webhooks", url=receiver.origin, topics=["job"])
    assert api.post("webhooks", url=receiver.origin, topics=["scan"])["secret"][:6] == "whsec_"
    assert "secret" not in api.list("webhooks")[0]


def test_the_manuals_receiver_accepts_an_event(owner):
    manual = (Path(__file__).parents[2] / "docs/webhooks.md").read_text()
    [example], port = re.findall(r"```python\n(.*?)```", manual, re.DOTALL), free_port()
    allowed = actions.allow_origin(User.objects.operator(), f"http://127.0.0.1:{port}")
    webhook = actions.create_webhook(owner, allowed.origin, ["job"])
    env = os.environ | {"WEBHOOK_SECRET": webhook.secret, "PORT": str(port)}
    with running([sys.executable, "-c", example], env=env, stdout=subprocess.PIPE) as program:
        wait_until(lambda: is_listening(port))
        actions.send_test(owner, webhook)
        tasks.deliver()
        assert Delivery.objects.get().status == "done"
        assert program.stdout.readline() == b"webhook.test {'webhook': %d}\n" % webhook.pk
