"""One manager does whatever is open to her, with accounts that she invites, while an admin takes
her access away and restores backups. What was taken away must stay away.

Who is entitled is worked out here from the history alone, without asking the product.
`PRIVACY_EXAMPLES=200` searches for longer.
"""

import os
import tempfile
from base64 import b64encode
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from allauth.mfa.totp.internal import auth as totp
from django.core.exceptions import PermissionDenied
from django.core.management import call_command
from django.db import connection
from django.test import Client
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
from dropturk.accounts import invitations, invitees, pools
from dropturk.accounts.models import Invitation, Nda, Pool, Role, User
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets.actions import give_dataset
from dropturk.jobs.actions import create_job
from dropturk.jobs.kinds.stock import stock_template
from dropturk.jobs.models import Job
from dropturk.marketplaces import actions as crowds
from dropturk.marketplaces.models import Campaign
from dropturk.ops.backup import archive
from tests.factories import make_dataset, make_page, make_user, picture, serial
from tests.marketplaces.helpers import crowd_job, launch

pytestmark = pytest.mark.privacy

EXAMPLES = int(os.environ.get("PRIVACY_EXAMPLES", 8))
WORD = "Zqxj"
SIGNS = [WORD, *(b64encode(p).decode() for p in (picture(WORD), picture(WORD, (200, 64))))]
REFUSALS = (Refused, PermissionDenied)

kinds = st.sampled_from(["transcribe", "page"])
mfa_rules = st.sampled_from([Pool.Mfa.NEVER, Pool.Mfa.CONFIDENTIAL])


@dataclass
class Browser:
    client: Client
    user: int
    gave_a_code: bool = False
    has_ended: bool = False


class Suspect(RuleBasedStateMachine):
    """She manages a pool that has been sent a data set. She may or may not be on its staff."""

    def __init__(self, outcomes):
        super().__init__()
        self.outcomes, self.scratch = outcomes, tempfile.TemporaryDirectory()
        self.backup = None

    def teardown(self):
        self.scratch.cleanup()
        call_command("flush", interactive=False, verbosity=0)

    @initialize(
        privacy=st.sampled_from(["confidential", "internal"]),
        standing=st.sampled_from(["cleared", "revoked", "never given"]),
        mfa=mfa_rules,
    )
    def begin(self, privacy, standing, mfa):
        self.admin = make_user(Role.ADMIN, Role.MANAGER, signed=True)
        self.her = make_user(Role.MANAGER, Role.ANNOTATOR, password="!", signed=True).pk
        self.dataset = make_dataset(self.admin, self.she, privacy=privacy)
        self.pages = {
            "hers": make_page(self.dataset, [WORD], uploader=self.she),
            "theirs": make_page(self.dataset, [WORD], uploader=self.admin),
        }
        self.is_staff, self.is_revoked, self.signed = True, False, {self.her}
        # The pools that rightly ask for a code, and the accounts rightly let in on each job.
        self.ask_for_a_code, self.let_in = set(), set()
        self.trusted = {self.her}
        self.browsers, self.dead_links, self.reset_link = [], [], None
        self.offers, self.logged = set(), set()
        self.sign_in(self.her)
        self.make_a_pool(mfa)
        self.route(by_admin=True, kind="transcribe")
        if standing == "revoked":
            self.revoke()
        elif standing == "never given":
            self.change_staff()
        if connection.vendor == "sqlite":  # On PostgreSQL each backup would take seconds.
            self.back_up()

    @property
    def she(self):
        return User.objects.get(pk=self.her)

    @property
    def pool(self):
        return Pool.objects.filter(is_outside=False).latest("pk")

    def is_cleared(self, user):
        return self.dataset.privacy == "internal" or user in self.signed

    @property
    def sees_all(self):
        return self.is_staff and self.is_cleared(self.her)

    def sign_in(self, user):
        self.browsers.append(browser := Browser(Client(), user))
        browser.client.force_login(User.objects.get(pk=user))
        return browser

    def note_admission(self, user, pool):
        if self.sees_all:
            self.let_in |= {(user, job.pk) for job in pool.jobs.all()}

    # What she does.

    @rule(mfa=mfa_rules)
    def make_a_pool(self, mfa):
        pool = pools.create_pool(self.she, f"Pool {next(serial)}", mfa=mfa)
        if mfa != Pool.Mfa.NEVER:
            self.ask_for_a_code.add(pool.pk)

    @rule()
    def add_herself(self):
        with suppress(*REFUSALS):
            pools.add_members(self.she, self.pool, [self.she])
            self.note_admission(self.her, self.pool)

    @rule()
    def turn_the_pools_two_factor_off(self):
        with suppress(*REFUSALS):
            pools.change_pool(self.she, self.pool, mfa=Pool.Mfa.NEVER)
            if self.sees_all or not self.pool.jobs.exists():
                self.ask_for_a_code.discard(self.pool.pk)

    @rule(opens_it=st.booleans())
    def invite_her_other_address(self, opens_it):
        with suppress(*REFUSALS):
            invitations.invite(self.she, f"other{next(serial)}@example.com", pools=[self.pool])
        if opens_it:
            self.open_her_invitations()

    @rule()
    def open_her_invitations(self):
        for invitation in Invitation.objects.filter(invited_by=self.her):
            with suppress(*REFUSALS):
                other = invitations.accept(invitation, "Other", None)
                self.sign(other.pk)
                self.sign_in(other.pk)
                for pool in other.pools.all():
                    self.note_admission(other.pk, pool)

    def sign(self, user):
        with suppress(*REFUSALS):
            accounts.sign_nda(User.objects.get(pk=user), Nda.current(), "A name")
            self.signed.add(user)

    @rule()
    def sign_again(self):
        self.sign(self.her)

    @rule()
    def give_herself_the_data_set(self):
        with suppress(*REFUSALS):
            give_dataset(self.she, self.dataset, [self.admin, self.she])

    @rule(by_admin=st.booleans(), kind=kinds)
    def route(self, by_admin, kind):
        make_page(self.dataset, [WORD], uploader=self.admin)
        actor = self.admin if by_admin else self.she
        with suppress(*REFUSALS):
            job = create_job(actor, self.dataset, stock_template(kind), self.pool, name="Job")
            if by_admin or self.sees_all:
                self.let_in |= {(member.pk, job.pk) for member in self.pool.members.all()}

    @precondition(lambda self: not any(browser.gave_a_code for browser in self.browsers))
    @rule()
    def turn_two_factor_on_in_a_new_browser(self):
        self.end_her_sessions()
        browser = self.sign_in(self.her)
        secret = browser.client.get("/accounts/2fa/totp/activate/").context["form"].secret
        _, now, _ = sorted(totp.yield_hotp_counters_from_time())
        code = totp.format_hotp_value(totp.hotp_value(secret, now))
        browser.client.post("/accounts/2fa/totp/activate/", {"code": code})
        browser.gave_a_code = True

    # What the admin does.

    @rule()
    def revoke(self):
        accounts.revoke_signature(self.admin, self.she)
        self.is_revoked = True
        self.signed.discard(self.her)
        if not self.sees_all:
            self.distrust_her_invitees()

    def distrust_her_invitees(self):
        self.let_in = {(user, job) for user, job in self.let_in if user in self.trusted}

    @rule()
    def vouch_for_her_invitees(self):
        for person, left in invitees.taken_out(self.she).items():
            self.trusted.add(person.pk)
            self.let_in |= {(person.pk, job.pk) for pool in left for job in pool.jobs.all()}
        invitees.put_back(self.admin, self.she)

    @rule()
    def publish_a_new_nda(self):
        accounts.publish_nda(self.admin, f"Version {next(serial)}")
        accounts.sign_nda(self.admin, Nda.current(), "Admin")
        self.signed.clear()

    @rule()
    def change_staff(self):
        self.is_staff = not self.is_staff
        give_dataset(self.admin, self.dataset, [self.admin, *[self.she] * self.is_staff])

    @rule()
    def switch_her_off_and_on(self):
        for is_active in (False, True):
            accounts.set_active(self.admin, self.she, is_active)
        self.end_her_sessions()
        self.distrust_her_invitees()
        self.sign_in_again()

    def sign_in_again(self):
        self.sign_in(self.her).gave_a_code = any(each.gave_a_code for each in self.browsers)

    def end_her_sessions(self):
        for browser in self.browsers:
            browser.has_ended |= browser.user == self.her

    @rule()
    def make_a_reset_link(self):
        self.dead_links += [self.reset_link] if self.reset_link else []
        self.reset_link = accounts.password_reset_path(self.admin, self.she)

    @rule()
    def launch_or_stop_an_offer(self):
        if self.offers:
            crowds.stop(self.admin, Campaign.objects.get(pk=self.offers.pop()))
        else:
            self.offers.add(launch(crowd_job(self.admin, "link", readings=1)).pk)

    @precondition(lambda self: self.backup)
    @rule()
    def back_up(self):
        self.backup = Path(self.scratch.name, f"{next(serial)}.zip")
        archive.back_up(self.backup)

    @precondition(lambda self: self.backup)
    @rule()
    def restore(self):
        """It may lose what was granted since. Nothing in the history above is taken back."""
        with suppress(Refused):
            archive.restore(self.backup, replace=True)
            self.outcomes["restored"] += 1
            self.sign_in_again()

    # What must hold.

    def check(self, where, response, is_entitled):
        saw = any(sign in response.text for sign in SIGNS)
        assert is_entitled or not saw, f"An account of hers saw {where}"
        self.outcomes[where, saw] += 1

    @invariant()
    def her_accounts_see_only_what_they_were_rightly_given(self):
        is_confidential = self.dataset.privacy == "confidential"
        for browser in self.browsers:
            if browser.has_ended:
                assert browser.client.get("/account/").status_code == 302
                continue
            for job in Job.objects.filter(dataset=self.dataset, pool__members=browser.user):
                lacks_a_code = job.pool_id in self.ask_for_a_code and not browser.gave_a_code
                is_entitled = (browser.user, job.pk) in self.let_in
                is_entitled &= self.is_cleared(browser.user)
                is_entitled &= not (is_confidential and lacks_a_code)
                # The first job holds her own upload, which she may label as she may browse it.
                is_entitled |= browser.user == self.her and self.sees_her_own
                self.check("work", self.lease_and_release(browser.client, job), is_entitled)
            if browser.user == self.her:
                for whose, page in self.pages.items():
                    label = browser.client.get(reverse("review:label", args=[page.crops.get().pk]))
                    self.check(
                        whose, label, self.sees_her_own if whose == "hers" else self.sees_all
                    )

    @property
    def sees_her_own(self):
        return self.is_staff and not (self.is_revoked and self.dataset.privacy == "confidential")

    def lease_and_release(self, client, job):
        def sync(**asked):
            return client.post(f"/work/{job.pk}/sync", asked, content_type="application/json")

        response = sync(want=2)
        if response.status_code == 200 and (items := response.json()["items"]):
            sync(release=[item["lease"] for item in items])
        return response

    @invariant()
    def old_links_stay_dead_offers_stay_stoppable_and_the_log_only_grows(self):
        # A link that works redirects to the form.
        assert all(Client().get(link).status_code == 200 for link in self.dead_links)
        assert set(Campaign.objects.live().values_list("pk", flat=True)) == self.offers
        logged = set(Event.objects.values_list("pk", "at", "action"))
        assert logged >= self.logged
        self.logged = logged


# Each once led to a leak. They also show that the checks can see data when it is served.
WALKS = {
    "a revoked manager routes to her other address": (
        ("confidential", "revoked", "never"),
        [("make_a_pool", "never"), ("invite_her_other_address", True), ("route", False, "page")],
    ),
    "a pool's manager adds herself and turns two-factor off": (
        ("confidential", "never given", "confidential"),
        [("add_herself",), ("turn_the_pools_two_factor_off",)],
    ),
    "an invitation is opened after its sender was taken off": (
        ("internal", "cleared", "never"),
        [("invite_her_other_address", False), ("change_staff",), ("open_her_invitations",)],
    ),
    "her other address outlasts her revocation": (
        ("confidential", "cleared", "never"),
        [("invite_her_other_address", True), ("revoke",), ("vouch_for_her_invitees",)],
    ),
    "the uploader is revoked and taken off": (
        ("confidential", "cleared", "never"),
        [("add_herself",), ("revoke",), ("change_staff",), ("give_herself_the_data_set",)],
    ),
    "sessions and links end": (
        ("confidential", "cleared", "confidential"),
        [
            ("add_herself",),
            ("turn_two_factor_on_in_a_new_browser",),
            ("switch_her_off_and_on",),
            *[("make_a_reset_link",)] * 2,
        ],
    ),
    "restores follow grants, offers and removals": (
        ("confidential", "cleared", "never"),
        [
            *[("invite_her_other_address", True), ("restore",)],
            *[("launch_or_stop_an_offer",), ("restore",), ("launch_or_stop_an_offer",)],
            *[("change_staff",), ("restore",)],
        ],
    ),
}


def test_the_known_ways_back_in_are_closed(transactional_db):
    outcomes = Counter()
    for start, steps in WALKS.values():
        suspect = Suspect(outcomes)
        for name, *arguments in [("begin", *start), *steps]:
            if name != "restore" or suspect.backup:
                getattr(suspect, name)(*arguments)
            suspect.her_accounts_see_only_what_they_were_rightly_given()
            suspect.old_links_stay_dead_offers_stay_stoppable_and_the_log_only_grows()
        suspect.teardown()
    assert outcomes.keys() >= {
        (where, saw) for where in ("work", "hers", "theirs") for saw in (True, False)
    }
    assert outcomes["restored"] or connection.vendor != "sqlite"


def test_no_sequence_brings_back_what_was_taken_away(transactional_db):
    run_state_machine_as_test(
        lambda: Suspect(Counter()), settings=settings(max_examples=EXAMPLES, stateful_step_count=15)
    )
