from functools import partial

import pytest
from django.urls import reverse

from dropturk.accounts import actions, invitations, invitees, pools
from dropturk.accounts.models import Pool, Role
from tests.factories import make_dataset, make_page, make_user
from tests.jobs.crew import start

pytestmark = pytest.mark.privacy

LOSSES = {
    "revoked": actions.revoke_signature,
    "switched off": partial(actions.set_active, is_active=False),
    "no longer a manager": partial(actions.set_roles, roles=[Role.ANNOTATOR]),
}


def bring_in(manager, pool, name):
    invitation = invitations.invite(manager, f"{name}@example.com", pools=[pool])
    return invitations.accept(invitation, name, None)


@pytest.fixture
def pool(db):
    manager = make_user(Role.MANAGER, signed=True)
    make_page(dataset := make_dataset(manager, privacy="confidential"))
    pool = pools.create_pool(manager, "Contractors", mfa=Pool.Mfa.NEVER)
    start(dataset, pool=pool)
    return pool


@pytest.mark.parametrize("loss", LOSSES)
def test_invitees_leave_with_their_manager_until_an_admin_vouches(pool, admin, client, loss):
    manager = pool.managers.get()
    first, second = bring_in(manager, pool, "first"), bring_in(manager, pool, "second")
    by_admin = bring_in(admin, pool, "third")

    LOSSES[loss](admin, manager)

    assert list(pool.members.all()) == [by_admin]
    client.force_login(admin)
    assert "Taken out of their pools" in client.get(f"/people/{manager.pk}/").text
    client.post(reverse("people:put_back", args=[manager.pk, first.pk]))
    assert invitees.taken_out(manager) == {second: [pool]}
    for _ in range(2):
        client.post(reverse("people:put_all_back", args=[manager.pk]))
    actions.set_active(admin, manager, False)
    assert set(pool.members.all()) == {first, second, by_admin}


def test_a_revocation_leaves_invitees_where_the_manager_may_still_add_them(pool, admin):
    manager = pool.managers.get()
    invitee = bring_in(manager, idle := pools.create_pool(manager, "No private work"), "first")
    actions.revoke_signature(admin, manager)
    assert list(idle.members.all()) == [invitee]
