"""The privacy classes, and the one function that says who may see data of each."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef
from django.utils import timezone

from dropturk.accounts.models import Pool, Signature, User

PUBLIC_ONLY = "Outside crowds get public data only, and this is {}."
SWITCHED_OFF = "This account is switched off."
NOT_A_MEMBER = "This work is for members of another pool."
NOT_SIGNED = "Confidential data needs a signature on the current NDA."
NO_SECOND_FACTOR = "This work needs two-factor sign-in. Turn it on in your account."


class Privacy(models.TextChoices):
    """From loosest to strictest."""

    PUBLIC = "public"
    INTERNAL = "internal"
    CONFIDENTIAL = "confidential"


def strictest(classes: Iterable[str]) -> Privacy:
    return Privacy(max(classes, key=Privacy.values.index, default=Privacy.PUBLIC))


class Credentials(NamedTuple):
    """What a person has that the classes ask for."""

    is_member: bool
    has_signed: bool
    has_second_factor: bool


def barrier(
    privacy: str,
    *,
    user: User | None = None,
    pool: Pool | None = None,
    credentials: Credentials | None = None,
) -> str | None:
    """Why data of this class is barred, or None when it is not.

    Give a pool to route a job, a user to browse data they were given, and both to serve work.
    Nothing is cached, so a revocation or a removal counts from the next request. `credentials`
    are for a caller that has just fetched them.
    """
    if privacy != Privacy.PUBLIC and pool and pool.is_outside:
        return PUBLIC_ONLY.format(privacy)
    if user is None or user.is_operator:
        return None
    if user.is_outside and privacy != Privacy.PUBLIC:
        return PUBLIC_ONLY.format(privacy)
    if not user.is_active:
        return SWITCHED_OFF
    if pool is None and privacy != Privacy.CONFIDENTIAL:
        return None
    credentials = credentials or _credentials_of([user], pool)[user.pk]
    if pool and not credentials.is_member:
        return NOT_A_MEMBER
    if privacy == Privacy.CONFIDENTIAL and not credentials.has_signed:
        return NOT_SIGNED
    if pool and needs_mfa(pool, privacy) and not credentials.has_second_factor:
        return NO_SECOND_FACTOR
    return None


def cleared_members(privacy: str, pool: Pool) -> models.QuerySet[User]:
    """The members whom `barrier` lets through, in a few queries however many there are."""
    members = list(pool.members.all())
    credentials = _credentials_of(members, pool)
    barred = [
        member.pk
        for member in members
        if barrier(privacy, user=member, pool=pool, credentials=credentials[member.pk])
    ]
    return pool.members.exclude(pk__in=barred)


def _credentials_of(people: Collection[User], pool: Pool | None) -> dict[int, Credentials]:
    rows = credential_rows([one.pk for one in people], pool.pk if pool else 0, timezone.now())
    return {pk: Credentials(*has) for pk, *has in rows}


def credential_rows(people: Collection[int], pool: int, now: datetime) -> models.QuerySet[Any, Any]:
    """For each person, their id followed by the fields of `Credentials`."""
    checks = credential_checks(OuterRef("pk"), pool, now)
    return User.objects.filter(pk__in=people).values_list("pk", *checks)


def credential_checks(person: User | OuterRef, pool: int | OuterRef, now: datetime) -> list[Exists]:
    """The fields of `Credentials`, as columns for a query."""
    return [
        Exists(Pool.members.through.objects.filter(pool=pool, user=person)),
        Exists(Signature.objects.in_force(now).filter(user=person)),
        Exists(second_factors().filter(user=person)),
    ]


def second_factors() -> models.QuerySet[Authenticator]:
    return Authenticator.objects.filter(type=Authenticator.Type.TOTP)


def needs_mfa(pool: Pool, privacy: str) -> bool:
    if pool.mfa == Pool.Mfa.CONFIDENTIAL:
        return privacy == Privacy.CONFIDENTIAL and not settings.IS_DEMO
    return pool.mfa == Pool.Mfa.ALWAYS


def cleared_classes(user: User) -> list[Privacy]:
    """The classes this person may browse, for use in queries."""
    return [privacy for privacy in Privacy if barrier(privacy, user=user) is None]
