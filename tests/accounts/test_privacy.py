from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from dropturk.accounts import actions, pools
from dropturk.accounts.models import Nda, Pool, Role
from dropturk.accounts.privacy import Privacy, barrier, cleared_members
from dropturk.base.errors import Refused
from tests.factories import make_pool, make_user

pytestmark = [pytest.mark.privacy, pytest.mark.django_db]


def add_second_factor(user):
    Authenticator.objects.create(user=user, type=Authenticator.Type.TOTP, data={})


@pytest.fixture
def pool(admin, annotator):
    """A pool with default settings, whose one member is cleared for confidential work."""
    pool = pools.create_pool(admin, "Contractors")
    pools.add_members(admin, pool, [annotator])
    actions.sign_nda(annotator, actions.publish_nda(admin, "Tell nobody.", 30), "Annotator")
    add_second_factor(annotator)
    assert barrier(Privacy.CONFIDENTIAL, user=annotator, pool=pool) is None
    return pool


ENDINGS = {
    "a new version": lambda admin, person, pool: actions.publish_nda(admin, "Tell nobody, ever."),
    "a revocation": lambda admin, person, pool: actions.revoke_signature(admin, person),
    "leaving the pool": lambda admin, person, pool: pools.remove_member(admin, pool, person),
    "switching off": lambda admin, person, pool: actions.set_active(admin, person, False),
    "dropping two-factor": lambda admin, person, pool: actions.remove_mfa(admin, person),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_confidential_work_ends_at_once_after(ending, admin, annotator, pool):
    ENDINGS[ending](admin, annotator, pool)
    assert barrier(Privacy.CONFIDENTIAL, user=annotator, pool=pool)


def test_a_signature_expires_and_can_be_renewed(annotator, pool, monkeypatch):
    later = timezone.now() + timedelta(days=31)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "NDA" in barrier(Privacy.CONFIDENTIAL, user=annotator, pool=pool)
    actions.sign_nda(annotator, Nda.current(), "Annotator")
    assert barrier(Privacy.CONFIDENTIAL, user=annotator, pool=pool) is None


def test_signing_again_cannot_undo_a_revocation(admin, annotator, pool):
    actions.revoke_signature(admin, annotator)
    newer = actions.publish_nda(admin, "Tell nobody, ever.")
    with pytest.raises(Refused, match="revoked"):
        actions.sign_nda(annotator, newer, "Annotator")
    actions.allow_signing(admin, annotator)
    assert barrier(Privacy.CONFIDENTIAL, user=annotator, pool=pool)
    actions.sign_nda(annotator, newer, "Annotator")
    assert barrier(Privacy.CONFIDENTIAL, user=annotator, pool=pool) is None


def test_nobody_signs_a_text_they_were_not_shown(admin, annotator):
    shown = actions.publish_nda(admin, "Tell nobody.")
    actions.publish_nda(admin, "Tell nobody, and pay if you do.")
    with pytest.raises(Refused, match="newer version"):
        actions.sign_nda(annotator, shown, "Annotator")
    assert not annotator.signatures.exists()


def test_publishing_the_same_text_again_ends_no_signature(admin, pool):
    with pytest.raises(Refused, match="same"):
        actions.publish_nda(admin, "Tell nobody.\r\n", 30)


@pytest.mark.parametrize(
    ("mfa", "privacy", "is_demo", "is_needed"),
    [
        (Pool.Mfa.CONFIDENTIAL, Privacy.CONFIDENTIAL, False, True),
        (Pool.Mfa.CONFIDENTIAL, Privacy.CONFIDENTIAL, True, False),
        (Pool.Mfa.CONFIDENTIAL, Privacy.INTERNAL, False, False),
        (Pool.Mfa.ALWAYS, Privacy.PUBLIC, True, True),
        (Pool.Mfa.NEVER, Privacy.CONFIDENTIAL, False, False),
    ],
)
def test_a_pool_says_when_two_factor_is_needed(settings, mfa, privacy, is_demo, is_needed):
    settings.IS_DEMO = is_demo
    person = make_user(Role.ANNOTATOR, signed=True)
    assert bool(barrier(privacy, user=person, pool=make_pool(person, mfa=mfa))) == is_needed
    assert barrier(privacy, user=person) is None


def test_a_manager_cannot_walk_into_another_managers_pool(manager):
    pool = pools.create_pool(manager, "Payroll")
    other = make_user(Role.MANAGER, Role.ANNOTATOR)
    with pytest.raises(PermissionDenied):
        pools.add_members(other, pool, [other])
    with pytest.raises(PermissionDenied):
        pools.change_pool(other, pool, managers=[other])


@given(
    st.sampled_from(Privacy),
    st.sampled_from(Pool.Mfa),
    st.booleans(),
    st.lists(st.tuples(*[st.booleans()] * 4), max_size=4),
)
def test_the_count_of_cleared_members_agrees_with_the_barrier(privacy, mfa, is_outside, members):
    with transaction.atomic():
        pool = make_pool(mfa=mfa, is_outside=is_outside)
        for signed, has_mfa, is_active, from_outside in members:
            person = make_user(signed=signed, is_active=is_active, is_outside=from_outside)
            pool.members.add(person)
            if has_mfa:
                add_second_factor(person)
        let_in = {each for each in pool.members.all() if not barrier(privacy, user=each, pool=pool)}
        assert set(cleared_members(privacy, pool)) == let_in
        transaction.set_rollback(True)
