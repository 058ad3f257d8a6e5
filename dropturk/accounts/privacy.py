"""The privacy classes, and the one function that says who may see data of each."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import models
from django.utils import timezone

from dropturk.accounts.models import Pool, Signature, User
from dropturk.base.prepared import prepared

PUBLIC_ONLY = "Outside crowds get public data only, and this is {}."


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
    if privacy != Privacy.PUBLIC and pool and pool.is_outside:
        return PUBLIC_ONLY.format(privacy)
    if user is None or user.is_operator:
        return None
    if pool and not _membership(pool, user):
        return "This work is for members of another pool."
    return next((reason for stopped, reason in _rules(privacy, [user], pool) if stopped), None)


def cleared_members(privacy: str, pool: Pool) -> models.QuerySet[User]:
    """The members whom `barrier` lets through, in a few queries however many there are."""
    if barrier(privacy, pool=pool):
        return pool.members.none()
    members = pool.members.all()
    barred = {pk for stopped, _ in _rules(privacy, list(members), pool) for pk in stopped}
    return members.exclude(pk__in=barred) if barred else members


def _rules(privacy: str, people: list[User], pool: Pool | None) -> Iterator[tuple[set[int], str]]:
    """For each rule in turn, the ids of the people it stops and what they are told."""
    ids = {person.pk for person in people}
    if privacy != Privacy.PUBLIC:
        yield {person.pk for person in people if person.is_outside}, PUBLIC_ONLY.format(privacy)
    yield {person.pk for person in people if not person.is_active}, "This account is switched off."
    if privacy == Privacy.CONFIDENTIAL:
        unsigned = ids - set(_signers(ids, timezone.now()))
        yield unsigned, "Confidential data needs a signature on the current NDA."
    if pool and needs_mfa(pool, privacy):
        without = ids - set(_with_second_factor(ids))
        yield without, "This work needs two-factor sign-in. Turn it on in your account."


@prepared
def _membership(pool: Pool, user: User) -> models.QuerySet[Any, int]:
    return Pool.members.through.objects.filter(pool=pool, user=user).values_list("pk", flat=True)


@prepared
def _signers(among: set[int], now: datetime) -> models.QuerySet[Signature, int]:
    return Signature.objects.in_force(now).filter(user__in=among).values_list("user", flat=True)


@prepared
def _with_second_factor(among: set[int]) -> models.QuerySet[Authenticator, int]:
    return second_factors().filter(user__in=among).values_list("user", flat=True)


def second_factors() -> models.QuerySet[Authenticator]:
    return Authenticator.objects.filter(type=Authenticator.Type.TOTP)


def needs_mfa(pool: Pool, privacy: str) -> bool:
    if pool.mfa == Pool.Mfa.CONFIDENTIAL:
        return privacy == Privacy.CONFIDENTIAL and not settings.IS_DEMO
    return pool.mfa == Pool.Mfa.ALWAYS


def cleared_classes(user: User) -> list[Privacy]:
    """The classes this person may browse, for use in queries."""
    return [privacy for privacy in Privacy if barrier(privacy, user=user) is None]
