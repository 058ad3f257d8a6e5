"""Changes to people and the NDA. Joining is in `invitations`, and pools are in `pools`."""

from collections.abc import Collection
from datetime import timedelta

from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from dropturk.accounts import audited, credentials, invitees
from dropturk.accounts.models import Invitation, Nda, Role, Signature, User
from dropturk.audit.actions import record
from dropturk.audit.models import Event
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
        end_links_made_by(person)
    record(actor, audited.CHANGED_ROLES, person, before=before, after=person.roles)
    if Role.MANAGER not in roles:
        _take_out_invitees(actor, person, before)


@transaction.atomic
def set_active(actor: User, person: User, is_active: bool) -> None:
    actor.require(Role.ADMIN)
    if not is_active:
        keep_another_admin(person)
        end_links_made_by(person)
        credentials.end_all(person)
    person.is_active = is_active
    person.save(update_fields=["is_active"])
    record(actor, audited.SWITCHED_ON if is_active else audited.SWITCHED_OFF, person)
    if not is_active:
        _take_out_invitees(actor, person, person.roles)


def _take_out_invitees(actor: User, person: User, roles: Collection[str]) -> None:
    """An admin's invitees stay: they are the whole team, and an admin can open any account."""
    if Role.MANAGER in roles and Role.ADMIN not in roles:
        invitees.take_out(actor, person)


def keep_another_admin(leaving: User) -> None:
    # Locked, or two admins could each remove the other at the same moment.
    if list(User.objects.with_role(Role.ADMIN).select_for_update().order_by("pk")) == [leaving]:
        raise Refused("This is the only admin. Make somebody else an admin first.")


def end_links_made_by(person: User) -> None:
    """Those links would let them back in with the powers that have just been taken away."""
    Invitation.objects.filter(invited_by=person).delete()
    since = timezone.now() - timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
    made = Event.objects.filter(actor=person, action=audited.MADE_RESET_LINK.verb, at__gt=since)
    for other in User.objects.filter(pk__in=made.values("subject_id")):
        credentials.end_reset_links(other)


def password_reset_path(actor: User, person: User) -> str:
    """A link that sets a new password once, for handing over where there is no mail server."""
    actor.require(Role.ADMIN)
    return new_reset_path(actor, person)


@transaction.atomic
def new_reset_path(actor: User, person: User) -> str:
    """It takes the place of any earlier link. The caller has checked who is to get it."""
    credentials.end_reset_links(person)
    record(actor, audited.MADE_RESET_LINK, person)
    key = credentials.ResetTokens().make_token(person)
    parts = {"uidb36": user_pk_to_url_str(person), "key": key}
    return reverse("account_reset_password_from_key", kwargs=parts)


@transaction.atomic
def remove_mfa(actor: User, person: User) -> None:
    """For someone who has lost both their phone and their recovery codes."""
    actor.require(Role.ADMIN)
    Authenticator.objects.filter(user=person).delete()
    credentials.end_all(person)
    record(actor, audited.TURNED_OFF_TWO_FACTOR, person)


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
    _take_out_invitees(actor, person, person.roles)


@transaction.atomic
def allow_signing(actor: User, person: User) -> None:
    actor.require(Role.ADMIN)
    person.is_barred_from_nda = False
    person.save(update_fields=["is_barred_from_nda"])
    record(actor, audited.ALLOWED_SIGNING, person)
