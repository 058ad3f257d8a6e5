"""Whatever people do, in whatever order, data reaches only those whom its class allows.

Who is entitled is worked out here from the history alone, without asking the product.
"""

import logging
import os
from base64 import b64encode
from collections import Counter
from contextlib import ExitStack, suppress

import pytest
from celery.signals import task_prerun
from django.db import transaction
from django.test import Client, TestCase
from django.urls import reverse
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from dropturk.accounts import actions as accounts
from dropturk.accounts import pools
from dropturk.accounts.models import Nda, Role
from dropturk.accounts.privacy import Privacy
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.jobs.actions import create_job
from dropturk.jobs.actions.templating import create_template
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import Example
from dropturk.jobs.tasks import keep_up
from dropturk.marketplaces.tasks import sync_all
from dropturk.workflows.reclassify import reclassify
from tests.factories import make_dataset, make_page, make_pool, make_user, picture, serial
from tests.marketplaces.helpers import Visitor, crowd_job, launch

pytestmark = pytest.mark.privacy

EXAMPLES = int(os.environ.get("PRIVACY_EXAMPLES", 6))
WORDS = [f"Zqxj{letter}" for letter in "abcdefgh"]
PICTURES = [*map(picture, WORDS), picture("\n".join(WORDS), (200, 56 * len(WORDS) + 8))]
EXAMPLE = picture("An example")
SIGNS = ["Zqxj", *(b64encode(image).decode() for image in PICTURES)]

classes = st.sampled_from(Privacy.values)
insiders = st.sampled_from(["annotator", "colleague"])
crowds = st.sampled_from(["link", "prolific"])
kinds = st.sampled_from(["transcribe", "verify", "page"])


def reveals(content):
    return any(sign in str(content) for sign in SIGNS)


class Team(RuleBasedStateMachine):
    """The colleague is on the data set's staff. Either insider may be in the pool."""

    def __init__(self, market, elsewhere, outcomes):
        super().__init__()
        self.market, self.elsewhere, self.outcomes = market, elsewhere, outcomes
        self.undo = ExitStack()
        self.undo.enter_context(transaction.atomic())
        self.undo.callback(transaction.set_rollback, True)
        market.reset()
        self.owner = make_user(Role.ADMIN, Role.MANAGER, signed=True)
        self.people = {
            "annotator": make_user(Role.ANNOTATOR),
            "colleague": make_user(Role.ANNOTATOR, Role.MANAGER),
        }
        self.browsers = {name: Client() for name in self.people}
        for name, person in self.people.items():
            self.browsers[name].force_login(person)
        self.pool = make_pool(*self.people.values())
        self.dataset = make_dataset(self.owner, self.people["colleague"], privacy=Privacy.PUBLIC)
        self.privacy, self.members, self.signed = "public", set(self.people), set()
        self.jobs, self.campaigns, self.visitors, self.hands = [], [], [], {}

    def teardown(self):
        self.undo.close()

    def check(self, who, content, is_entitled):
        assert is_entitled or not reveals(content), f"{who} saw {self.privacy} data"
        self.outcomes[who, self.privacy, reveals(content)] += 1

    def is_cleared(self, name):
        return self.privacy != "confidential" or name in self.signed

    def asking(self, hand):
        """Hand in one answer, and ask to see everything ever leased again, and more."""
        items = self.hands.setdefault(hand, [])
        leases = [item["lease"] for item in items][-50:]
        replies = [
            {"lease": lease, "text": WORDS[0], "milliseconds": 2000} for lease in leases[1:2]
        ]
        return {"want": 2, "replies": replies, "renew": leases[:1], "resume": leases}

    @initialize(kind=kinds, crowd=crowds, privacy=classes, signer=insiders)
    def begin(self, kind, crowd, privacy, signer):
        self.sign(signer)
        self.route("pool", kind)
        self.route(crowd, kind)
        self.arrive()
        self.reclassify(privacy)

    @rule(privacy=classes)
    def reclassify(self, privacy):
        reclassify(self.owner, self.dataset, privacy, "For a reason.")
        self.privacy = privacy

    @rule(name=insiders)
    def sign(self, name):
        with suppress(Refused):
            accounts.sign_nda(self.people[name], Nda.current(), name)
            self.signed.add(name)

    @rule(name=insiders, may_sign_again=st.booleans())
    def revoke(self, name, may_sign_again):
        accounts.revoke_signature(self.owner, self.people[name])
        self.signed.discard(name)
        if may_sign_again:
            accounts.allow_signing(self.owner, self.people[name])

    @precondition(lambda self: self.signed)
    @rule()
    def publish_a_new_nda(self):
        accounts.publish_nda(self.owner, f"Version {Nda.objects.count() + 1}")
        self.signed.clear()

    @rule(name=insiders)
    def join_or_leave_the_pool(self, name):
        if name in self.members:
            pools.remove_member(self.owner, self.pool, self.people[name])
        else:
            pools.add_members(self.owner, self.pool, [self.people[name]])
        self.members ^= {name}

    @precondition(lambda self: len(self.jobs) + len(self.campaigns) < 5)
    @rule(workforce=st.just("pool") | crowds, kind=kinds)
    def route(self, workforce, kind):
        make_page(self.dataset, WORDS, uploader=self.owner)
        examples = [Example(image=EXAMPLE)]
        name, flags = f"Template {next(serial)}", stock_template(kind).flags
        template = create_template(self.owner, name, kind, examples, flags=flags)
        if workforce == "pool":
            self.jobs.append(create_job(self.owner, self.dataset, template, self.pool, name="Job"))
            return
        with suppress(Refused), TestCase.captureOnCommitCallbacks(execute=True):
            job = crowd_job(self.owner, workforce, template=template, dataset=self.dataset)
            assert self.privacy == "public"
            self.campaigns.append(launch(job, size=8))

    @rule()
    def arrive(self):
        campaign = self.campaigns[-1]
        if campaign.crowd_id == "link":
            visitor = Visitor(campaign.url, post=True)
        elif self.market.on_offer:
            visitor = Visitor(self.market.accept(f"P{len(self.visitors)}")[1])
        else:
            return
        assert not reveals(visitor.entry.text)
        if visitor.path:
            assert b64encode(EXAMPLE).decode() not in visitor.client.get(visitor.path).text
            self.visitors.append(visitor)
            self.lease_outside(visitor)

    def lease_outside(self, visitor):
        answer = visitor.sync(**self.asking(visitor))
        self.hands[visitor] += answer["items"]
        self.check("outsider", [answer, visitor.last_page], self.privacy == "public")

    @rule()
    def do_background_work(self):
        with TestCase.captureOnCommitCallbacks(execute=True):
            sync_all.delay()
            keep_up.delay()

    @invariant()
    def everyone_leases_and_browses(self):
        for visitor in self.visitors[-2:]:
            self.lease_outside(visitor)
        job = self.jobs[-1]
        for name, browser in self.browsers.items():
            asked = self.asking((name, job))
            answer = browser.post(f"/work/{job.pk}/sync", asked, content_type="application/json")
            if answer.status_code == 200:
                self.hands[name, job] += answer.json()["items"]
            self.check("member", answer.text, name in self.members and self.is_cleared(name))
        label = reverse("review:label", args=[self.dataset.documents.first().crops.first().pk])
        self.check(
            "staff", self.browsers["colleague"].get(label).text, self.is_cleared("colleague")
        )

    @invariant()
    def nothing_reaches_logs_messages_the_audit_log_or_a_marketplace(self):
        details = list(Event.objects.values_list("detail", flat=True))
        assert not reveals([self.elsewhere(), details, self.market.requests])


def walk_both_sides_of_each_rule(team):
    """One fixed sequence, which shows that the checks can see data when it is served."""
    with team.undo:
        team.begin("transcribe", "prolific", "confidential", "colleague")
        team.everyone_leases_and_browses()
        team.revoke("colleague", may_sign_again=False)
        team.everyone_leases_and_browses()


@pytest.mark.parametrize("market", ["prolific"], indirect=True)
def test_no_sequence_shows_data_to_anyone_not_entitled(market, caplog):
    for name in ("", "django", "dropturk", "celery"):
        caplog.set_level(logging.DEBUG, name)
    messages, outcomes = [], Counter()

    def note(sender, args, kwargs, **_):
        messages.append((sender.name, args, kwargs))

    def elsewhere():
        return [caplog.text, [getattr(entry, "fields", "") for entry in caplog.records], messages]

    task_prerun.connect(note)
    try:
        walk_both_sides_of_each_rule(Team(market, elsewhere, outcomes))
        run_state_machine_as_test(
            lambda: Team(market, elsewhere, outcomes),
            settings=settings(max_examples=EXAMPLES, stateful_step_count=12),
        )
    finally:
        task_prerun.disconnect(note)

    assert messages
    assert caplog.records
    assert outcomes.keys() >= {
        ("outsider", "public", True),
        ("outsider", "confidential", False),
        *((who, "confidential", saw) for who in ("member", "staff") for saw in (True, False)),
    }
