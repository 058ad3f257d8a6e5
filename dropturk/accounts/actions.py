"""Changes to people, pools and the NDA. Joining is in `invitations`."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import Any

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from dropturk.accounts import audited
from dropturk.accounts.models import Invitation, Nda, Pool, Role, Signature, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused


def role_list(roles: Collection[str]) -> list[str]:
    if not roles or not set(roles) <= set(Role.values):
        raise Refused(f"Choose at least one role from: {', '.join(Role.values)}.")
    return [role for role in Role.values if role in roles]


@transaction.atomic
def set_roles(actor: User, person: User, roles: Collection[str]) -> None:
    actor.require(Role.ADMIN)
    if Role.ADMIN not in roles:
        keep_another_admin(person)
    before, person.roles = person.roles, role_list(roles)
    person.save(update_fields=["roles"])
    if {Role.ADMIN, Role.MANAGER} & (set(before) - set(roles)):
        withdraw_invitations_from(person)
    record(actor, audited.CHANGED_ROLES, person, before=before, after=person.roles)


@transaction.atomic
def set_active(actor: User, person: User, is_active: bool) -> None:
    actor.require(Role.ADMIN)
    if not is_active:
        keep_another_admin(person)
        withdraw_invitations_from(person)
        end_tokens_of(person)
    person.is_active = is_active
    person.save(update_fields=["is_active"])
    record(actor, audited.SWITCHED_ON if is_active else audited.SWITCHED_OFF, person)


def keep_another_admin(leaving: User) -> None:
    # Locked, or two admins could each remove the other at the same moment.
    if list(User.objects.with_role(Role.ADMIN).select_for_update().order_by("pk")) == [leaving]:
        raise Refused("This is the only admin. Make somebody else an admin first.")


def withdraw_invitations_from(person: User) -> None:
    """They hold the links, which would let them back in with the powers just taken away."""
    Invitation.objects.filter(invited_by=person).delete()


def end_tokens_of(person: User) -> None:
    """Whoever had got into the account may have made one, and it would outlive their session."""
    person.secured_at = timezone.now()
    person.save(update_fields=["secured_at"])


def password_reset_path(actor: User, person: User) -> str:
    """A link that sets a new password once, for handing over where there is no mail server."""
    actor.require(Role.ADMIN)
    record(actor, audited.MADE_RESET_LINK, person)
    key = {"uidb36": user_pk_to_url_str(person), "key": default_token_generator.make_token(person)}
    return reverse("account_reset_password_from_key", kwargs=key)


@transaction.atomic
def remove_mfa(actor: User, person: User) -> None:
    """For someone who has lost both their phone and their recovery codes."""
    actor.require(Role.ADMIN)
    Authenticator.objects.filter(user=person).delete()
    end_tokens_of(person)
    record(actor, audited.TURNED_OFF_TWO_FACTOR, person)


def require_managed(actor: User, pool: Pool) -> None:
    if not Pool.objects.managed_by(actor).contains(pool):
        raise PermissionDenied("Only this pool's managers and admins may change it.")


@transaction.atomic
def create_pool(actor: User, name: str, **fields: Any) -> Pool:
    actor.require(Role.MANAGER, Role.ADMIN)
    pool, is_new = Pool.objects.get_or_create(name=name, defaults=fields)
    if not is_new:
        raise Refused("There is already a pool of that name.")
    if not actor.is_operator:
        pool.managers.add(actor)
    record(actor, audited.CREATED_POOL, pool, mfa=pool.mfa)
    return pool


@transaction.atomic
def change_pool(
    actor: User, pool: Pool, managers: Iterable[User] | None = None, **fields: Any
) -> None:
    require_managed(actor, pool)
    if Pool.objects.filter(name=fields.get("name")).exclude(pk=pool.pk).exists():
        raise Refused("There is already a pool of that name.")
    for name, value in fields.items():
        setattr(pool, name, value)
    pool.save(update_fields=list(fields))
    if managers is not None:
        pool.managers.set(managers)
        # Its sender holds an invitation's link, and could come into the pool by it.
        for invitation in pool.invitations.select_related("invited_by"):
            if not Pool.objects.managed_by(invitation.invited_by).contains(pool):
                invitation.pools.remove(pool)
    managed_by = list(pool.managers.values_list("pk", flat=True))
    pay = {"per_answer": str(pool.pay_per_answer), "per_hour": str(pool.pay_per_hour)}
    record(actor, audited.CHANGED_POOL, pool, mfa=pool.mfa, managers=managed_by, **pay)


@transaction.atomic
def add_members(actor: User, pool: Pool, people: Iterable[User]) -> None:
    require_managed(actor, pool)
    for person in people:
        if not person.has_role(Role.ANNOTATOR):
            raise Refused(f"{person.email} has an account, but is not an active annotator.")
        if not pool.members.contains(person):
            pool.members.add(person)
            record(actor, audited.ADDED_TO_POOL, person, pool=pool.pk)


@transaction.atomic
def remove_member(actor: User, pool: Pool, person: User) -> None:
    require_managed(actor, pool)
    pool.members.remove(person)
    record(actor, audited.REMOVED_FROM_POOL, person, pool=pool.pk)


@transaction.atomic
def publish_nda(actor: User, text: str, valid_days: int | None = None) -> Nda:
    """Make this the current version, which ends every signature on an earlier one."""
    actor.require(Role.ADMIN)
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise Refused("The agreement needs a text.")
    if (current := Nda.current()) and (current.text, current.valid_days) == (text, valid_days):
        raise Refused("This is the same as the current version.")
    nda = Nda.objects.create(text=text, valid_days=valid_days, published_by=actor)
    record(actor, audited.PUBLISHED_NDA, nda, sha256=nda.sha256)
    return nda


@transaction.atomic
def sign_nda(person: User, nda: Nda, signed_name: str) -> Signature:
    """Sign the version that the person was shown."""
    # Locked, so that a revocation cannot pass between the check and the signature.
    if User.objects.select_for_update().get(pk=person.pk).is_barred_from_nda:
        raise Refused("Your signature was revoked. An admin must allow you to sign again.")
    if nda != Nda.current():
        raise Refused("A newer version has just been published. Read it, then sign.")
    if signature := person.signatures.in_force().first():
        return signature
    expires_at = timezone.now() + timedelta(days=nda.valid_days) if nda.valid_days else None
    signature = person.signatures.create(nda=nda, signed_name=signed_name, expires_at=expires_at)
    record(person, audited.SIGNED_NDA, nda, sha256=nda.sha256)
    return signature


@transaction.atomic
def revoke_signature(actor: User, person: User) -> None:
    actor.require(Role.ADMIN)
    person.is_barred_from_nda = True
    person.save(update_fields=["is_barred_from_nda"])
    person.signatures.in_force().update(revoked_at=timezone.now())
    record(actor, audited.REVOKED_NDA, person)


@transaction.atomic
def allow_signing(actor: User, person: User) -> None:
    actor.require(Role.ADMIN)
    person.is_barred_from_nda = False
    person.save(update_fields=["is_barred_from_nda"])
    record(actor, audited.ALLOWED_SIGNING, person)
