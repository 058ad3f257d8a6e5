"""The privacy classes, and the one function that says who may see data of each."""

from collections.abc import Collection, Iterable

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef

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


def barrier(privacy: str, *, user: User | None = None, pool: Pool | None = None) -> str | None:
    """Why data of this class is barred, or None when it is not.

    Give a pool to route a job, a user to browse data they were given, and both to serve work.
    Nothing is cached, so a revocation or a removal counts from the next request.
    """
    if privacy != Privacy.PUBLIC and pool and pool.is_outside:
        return PUBLIC_ONLY.format(privacy)
    if user is None or user.is_operator:
        return None
    return _barred(privacy, [user], pool).get(user.pk)


def cleared_members(privacy: str, pool: Pool) -> models.QuerySet[User]:
    """The members whom `barrier` lets through, in a few queries however many there are."""
    if barrier(privacy, pool=pool):
        return pool.members.none()
    return pool.members.exclude(pk__in=_barred(privacy, pool.members.all(), pool))


def _barred(privacy: str, people: Collection[User], pool: Pool | None) -> dict[int, str]:
    """The ids of those who are barred, each with the first reason. It takes at most one query."""
    reasons: dict[int, str] = {}
    for person in people:
        if person.is_outside and privacy != Privacy.PUBLIC:
            reasons[person.pk] = PUBLIC_ONLY.format(privacy)
        elif not person.is_active:
            reasons[person.pk] = SWITCHED_OFF
    if needs := _needs(privacy, pool):
        others = User.objects.filter(pk__in=[one.pk for one in people if one.pk not in reasons])
        for pk, *are_met in others.values_list("pk", *needs.values()):
            if not all(are_met):
                reasons[pk] = list(needs)[are_met.index(False)]
    return reasons


def _needs(privacy: str, pool: Pool | None) -> dict[str, Exists]:
    """What a person must have, under what they are told if they lack it."""
    rows: dict[str, models.QuerySet] = {}
    if pool:
        rows[NOT_A_MEMBER] = Pool.members.through.objects.filter(pool=pool)
    if privacy == Privacy.CONFIDENTIAL:
        rows[NOT_SIGNED] = Signature.objects.in_force()
    if pool and needs_mfa(pool, privacy):
        rows[NO_SECOND_FACTOR] = second_factors()
    return {reason: Exists(each.filter(user=OuterRef("pk"))) for reason, each in rows.items()}


def second_factors() -> models.QuerySet[Authenticator]:
    return Authenticator.objects.filter(type=Authenticator.Type.TOTP)


def needs_mfa(pool: Pool, privacy: str) -> bool:
    if pool.mfa == Pool.Mfa.CONFIDENTIAL:
        return privacy == Privacy.CONFIDENTIAL and not settings.IS_DEMO
    return pool.mfa == Pool.Mfa.ALWAYS


def cleared_classes(user: User) -> list[Privacy]:
    """The classes this person may browse, for use in queries."""
    return [privacy for privacy in Privacy if barrier(privacy, user=user) is None]
