from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.utils import timezone

from dropturk.accounts import actions, invitations, pools
from dropturk.accounts.models import Invitation, Role, User
from dropturk.base.errors import Refused
from tests.factories import make_user

pytestmark = pytest.mark.django_db


@pytest.fixture
def pool(manager):
    return pools.create_pool(manager, "Contractors")


def is_open(invitation):
    return Invitation.objects.opened_by(invitation.path.split("/")[2]).exists()


def test_an_invitation_grants_its_roles_and_pools_once(admin, pool):
    invitation = invitations.invite(admin, " New@Example.com", ["engineer", "annotator"], [pool])
    person = invitations.accept(invitation, "New", "a long password", email="other@example.com")
    assert (person.email, person.roles) == ("new@example.com", ["annotator", "engineer"])
    assert list(person.pools.all()) == [pool]
    assert not is_open(invitation)


@pytest.mark.django_db(transaction=True)
def test_one_link_makes_one_first_admin_however_many_race():
    invitation = invitations.first_admin_invitation()

    def join(number):
        try:
            return invitations.accept(invitation, "", "a long password", f"{number}@example.com")
        except Refused:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads:
        (admin,) = filter(None, threads.map(join, range(4)))
    assert admin.roles == Role.values
    assert invitations.first_admin_invitation() is None


@pytest.mark.privacy
def test_a_manager_invites_only_annotators_and_only_to_their_own_pools(manager, pool):
    with pytest.raises(PermissionDenied):
        invitations.invite(manager, "new@example.com", [Role.ANNOTATOR, Role.ADMIN])
    with pytest.raises(PermissionDenied):
        invitations.invite(make_user(Role.MANAGER), "new@example.com", pools=[pool])


@pytest.mark.privacy
def test_a_manager_can_neither_see_nor_replace_an_admins_invitation(admin, manager):
    invitation = invitations.invite(admin, "new@example.com", [Role.ADMIN])
    assert not Invitation.objects.visible_to(manager).exists()
    with pytest.raises(Refused, match="already been invited"):
        invitations.invite(manager, "new@example.com")
    assert is_open(invitation)


@pytest.mark.privacy
def test_a_link_ends_when_it_is_replaced_expires_or_its_sender_is_demoted(admin, manager):
    replaced = invitations.invite(manager, "first@example.com")
    orphaned = invitations.invite(manager, "first@example.com")
    assert (is_open(replaced), is_open(orphaned)) == (False, True)
    actions.set_roles(admin, manager, [Role.ANNOTATOR])
    expired = invitations.invite(admin, "second@example.com")
    Invitation.objects.filter(pk=expired.pk).update(expires_at=timezone.now())
    assert not is_open(orphaned)
    assert not is_open(expired)


def test_what_the_database_holds_is_not_a_link(admin):
    invitation = invitations.invite(admin, "new@example.com")
    assert not Invitation.objects.opened_by(invitation.nonce).exists()


def test_the_last_admin_cannot_be_removed(admin):
    User.objects.operator()
    with pytest.raises(Refused, match="only admin"):
        actions.set_roles(admin, admin, [Role.MANAGER])
    with pytest.raises(Refused, match="only admin"):
        actions.set_active(admin, admin, False)
    actions.set_active(make_user(Role.ADMIN), admin, False)


@pytest.mark.parametrize(
    "data",
    [
        b"email,name\nnew@example.com,New\n",
        "Full name;E-Mail Address\r\nNew;NEW@example.com\r\n;\r\n".encode("utf-8-sig"),
        b"Name\tWork e-mail\nNew\tnew@example.com\nAgain\tnew@example.com",
        b"new@example.com,New",
        b"New <new@example.com>\n",
    ],
)
def test_a_table_is_read_as_people_save_it(data):
    assert invitations.read_people(data, "people.csv") == {"new@example.com": "New"}


def test_a_table_invites_the_new_adds_the_known_and_can_be_sent_twice(manager, annotator, pool):
    data = f"email\nnew@example.com\n{annotator.email}\n".encode()
    (invitation,), added = invitations.invite_from_table(manager, pool, data, "people.csv")
    assert (added, list(pool.members.all())) == (1, [annotator])
    assert invitations.invite_from_table(manager, pool, data, "people.csv")[0] == []
    assert is_open(invitation)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"email\nnew@example.com\nnot an address\n", "line 3"),
        (b"name,phone\nNew,1\n", "no “email” column"),
        (b"email\n", "0 people"),
        (b"email\n" + b"new@example.com\n" * 1001, "1,001 people"),
        (b"email\nnew@example.com\noperator@dropturk.invalid", "cannot be used"),
    ],
    ids=range(5),
)
def test_a_bad_table_invites_nobody(manager, pool, data, reason):
    with pytest.raises(Refused, match=reason):
        invitations.invite_from_table(manager, pool, data, "people.csv")
    assert not Invitation.objects.exists()


@pytest.mark.privacy
def test_a_manager_who_loses_a_pool_cannot_enter_it_by_an_invitation_they_sent(admin, manager):
    pool = pools.create_pool(manager, "Payroll")
    theirs = invitations.invite(manager, "one@example.com", pools=[pool])
    others = invitations.invite(admin, "two@example.com", pools=[pool])
    pools.change_pool(admin, pool, managers=[admin])
    invitations.accept(theirs, "One", None)
    joined = invitations.accept(others, "Two", None)
    assert list(pool.members.all()) == [joined]
