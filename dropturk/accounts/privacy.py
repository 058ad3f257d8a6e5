"""The privacy classes, and the one function that says who may see data of each."""

from collections.abc import Iterable

from django.db import models

from dropturk.accounts.models import Pool, Signature, User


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
    if pool and not pool.members.contains(user):
        return "This work is for members of another pool."
    if privacy == Privacy.CONFIDENTIAL and not Signature.objects.in_force().filter(user=user):
        return "Confidential data needs a signature on the current NDA."
    return None


def cleared_classes(user: User) -> list[Privacy]:
    """The classes this person may browse, for use in queries."""
    return [privacy for privacy in Privacy if barrier(privacy, user=user) is None]
