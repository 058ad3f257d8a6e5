"""A restore over a running installation undoes nothing unsafe unasked, and keeps the log."""

from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.test import Client

from dropturk.accounts import actions as accounts
from dropturk.accounts import invitations
from dropturk.accounts.models import Invitation, Role, User
from dropturk.audit.actions import Action, record, record_seen
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.datasets.actions import give_dataset
from dropturk.datasets.models import Document
from dropturk.marketplaces import actions as crowds
from dropturk.marketplaces.models import Visit
from dropturk.ops.backup import archive
from dropturk.workflows.retention import withdraw_document
from tests.factories import make_dataset, make_page, make_user
from tests.marketplaces.helpers import crowd_job, launch

pytestmark = pytest.mark.privacy


@pytest.fixture
def site(transactional_db, tmp_path):
    boss, engineer = make_user(Role.ADMIN, Role.MANAGER, signed=True), make_user(Role.ENGINEER)
    document = make_page(make_dataset(boss, engineer), uploader=boss).document
    backup = tmp_path / "backup.zip"
    return SimpleNamespace(
        boss=boss,
        engineer=engineer,
        document=document,
        back_up=lambda: archive.back_up(backup),
        restore=lambda **options: archive.restore(backup, replace=True, **options),
    )


STEPS = {
    "gave": lambda site: give_dataset(site.boss, site.document.dataset, [site.boss]),
    "published": lambda site: accounts.publish_nda(site.boss, "A new text."),
    "replaced the link of": lambda site: crowds.replace_link(site.boss, site.visit.campaign),
    "decided": lambda site: crowds.decide(site.boss, site.visit, Visit.Status.APPROVED),
    "withdrew": lambda site: withdraw_document(site.boss, site.document),
    "did something new": lambda site: record(site.boss, Action("did something new"), site.boss),
}


def test_each_unsafe_step_is_named_and_undone_only_when_asked(site):
    campaign = launch(crowd_job(site.boss, "link"))
    worker = make_user(is_outside=True)
    site.visit = campaign.visits.create(worker=worker, status=Visit.Status.SUBMITTED)
    site.back_up()
    for action, step in STEPS.items():
        step(site)
        with pytest.raises(Refused, match=f"1 {action}"):
            site.restore()
    assert not Document.objects.filter(dataset=site.document.dataset).exists()

    site.restore(undo_removals=True)

    assert Document.objects.filter(dataset=site.document.dataset).exists()
    assert set(STEPS) <= set(Event.objects.values_list("action", flat=True))
    assert "1 withdrew" in Event.objects.latest("pk").detail["undid"]


def test_the_log_since_the_backup_survives_with_those_who_joined_since(site):
    invitation = invitations.invite(site.boss, "newcomer@example.com")
    record_seen(site.boss, [site.document.pk])
    site.back_up()
    newcomer = invitations.accept(invitation, "Newcomer", "a password for tests")
    for person in (site.boss, newcomer):
        record_seen(person, [site.document.pk])
    before = list(Event.objects.order_by("pk").values())

    site.restore()

    assert list(Event.objects.order_by("pk").values())[:-1] == before
    assert not User.objects.get(pk=newcomer.pk).is_active
    with pytest.raises(Refused, match="already has an account"):
        invitations.accept(Invitation.objects.get(), "Its sender", "another password")


def test_a_session_that_has_ended_does_not_come_back(site):
    left, stayed = Client(), Client()
    for browser in (left, stayed):
        browser.force_login(site.engineer)
    copied_cookie = left.cookies["sessionid"].value
    site.back_up()
    left.logout()
    site.restore()
    left.cookies["sessionid"] = copied_cookie
    assert [browser.get("/account/").status_code for browser in (left, stayed)] == [302, 200]


def test_a_newer_backup_over_an_older_one_keeps_both_logs(site, tmp_path):
    site.back_up()
    record(site.boss, Action("worked on the old server", safe_to_undo=True), site.boss)
    archive.back_up(tmp_path / "newer.zip")
    call_command("flush", interactive=False)
    site.restore()
    accounts.revoke_signature(site.boss, site.boss)
    with pytest.raises(Refused, match="1 revoked"):
        archive.restore(tmp_path / "newer.zip", replace=True)
    archive.restore(tmp_path / "newer.zip", replace=True, undo_removals=True)
    logged = set(Event.objects.values_list("action", flat=True))
    assert logged >= {"worked on the old server", "revoked the NDA"}
