"""The privacy classes, and the one function that says who may see data of each."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import models
from django.utils import timezone

from dropturk.accounts.models import Pool, Signature, User
from dropturk.base.prepared import prepared


class Privacy(models.TextChoices):
    """From loosest to strictest."""

    PUBLIC = "public"
    INTERNAL = "internal"
    CONFIDENTIAL = "confidential"


def strictest(classes: Iterable[str]) -> Privacy:
    return Privacy(max(classes, key=Privacy.values.index, default=Privacy.PUBLIC))


def barrier(privacy: str, *, user: User | None = None, pool: Pool | None = None) -> str | None:
    """Why data of this class is barred, or None when it is not.

    Give a pool to route a job, a user to browse data they were given, and both to serve work.
    Nothing is cached, so a revocation or a removal counts from the next request.
    """
    if privacy != Privacy.PUBLIC and any(party and party.is_outside for party in (user, pool)):
        return f"Outside crowds get public data only, and this is {privacy}."
    if user is None or user.is_operator:
        return None
    if not user.is_active:
        return "This account is switched off."
    if pool and not _membership(pool, user):
        return "This work is for members of another pool."
    if privacy == Privacy.CONFIDENTIAL and not _signature(user, timezone.now()):
        return "Confidential data needs a signature on the current NDA."
    if pool and needs_mfa(pool, privacy) and not _second_factor(user):
        return "This work needs two-factor sign-in. Turn it on in your account."
    return None


@prepared
def _membership(pool: Pool, user: User) -> models.QuerySet[Any, int]:
    return Pool.members.through.objects.filter(pool=pool, user=user).values_list("pk", flat=True)


@prepared
def _signature(user: User, now: datetime) -> models.QuerySet[Signature, int]:
    return Signature.objects.in_force(now).filter(user=user).values_list("pk", flat=True)


@prepared
def _second_factor(user: User) -> models.QuerySet[Authenticator, int]:
    return second_factors().filter(user=user).values_list("pk", flat=True)


def cleared_members(privacy: str, pool: Pool) -> models.QuerySet[User]:
    """The members whom `barrier` lets through, in one query. For counts, never for serving."""
    if barrier(privacy, pool=pool):
        return pool.members.none()
    members = pool.members.filter(is_active=True)
    if privacy != Privacy.PUBLIC:
        members = members.filter(is_outside=False)
    if privacy == Privacy.CONFIDENTIAL:
        members = members.filter(pk__in=Signature.objects.in_force().values("user"))
    if needs_mfa(pool, privacy):
        members = members.filter(pk__in=second_factors().values("user"))
    return members


def second_factors() -> models.QuerySet[Authenticator]:
    return Authenticator.objects.filter(type=Authenticator.Type.TOTP)


def needs_mfa(pool: Pool, privacy: str) -> bool:
    if pool.mfa == Pool.Mfa.CONFIDENTIAL:
        return privacy == Privacy.CONFIDENTIAL and not settings.IS_DEMO
    return pool.mfa == Pool.Mfa.ALWAYS


def cleared_classes(user: User) -> list[Privacy]:
    """The classes this person may browse, for use in queries."""
    return [privacy for privacy in Privacy if barrier(privacy, user=user) is None]
