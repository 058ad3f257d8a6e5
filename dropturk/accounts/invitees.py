"""Accounts that are in a pool on one manager's word alone.

Whoever sends an invitation holds its link, so any such account could be a second one of theirs.
When the manager's access is taken away, these accounts leave the pools until someone vouches for
them by adding them again.
"""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import QuerySet

from dropturk.accounts import audited
from dropturk.accounts.models import Pool, Role, User
from dropturk.accounts.pools import add_members, may_admit
from dropturk.audit.actions import record
from dropturk.audit.models import Event


def invited_by(manager: User) -> QuerySet[User]:
    joined = Event.objects.filter(action=audited.JOINED.verb, detail__invited_by=manager.pk)
    return User.objects.filter(pk__in=joined.values("actor"))


def take_out(actor: User, manager: User) -> None:
    """Remove the manager's invitees from the pools that the manager may no longer add them to."""
    # An admin who has given one of them another role has vouched for them.
    invitees = [each for each in invited_by(manager) if each.roles == [Role.ANNOTATOR]]
    vouched_for = {
        place
        for place, event in _last_changes(invitees).items()
        if event.action == audited.ADDED_TO_POOL.verb and event.actor_id != manager.pk
    }
    for pool in Pool.objects.filter(members__in=invitees).distinct():
        if may_admit(manager, pool):
            continue
        for person in pool.members.filter(pk__in=[each.pk for each in invitees]):
            if (person.pk, pool.pk) not in vouched_for:
                pool.members.remove(person)
                record(
                    actor, audited.REMOVED_FROM_POOL, person, pool=pool.pk, along_with=manager.pk
                )


def taken_out(manager: User) -> dict[User, list[Pool]]:
    """Those whom `take_out` removed and nobody has put back, with the pools that they were in."""
    invitees = invited_by(manager).filter(is_active=True).order_by("name", "email").in_bulk()
    pools = Pool.objects.in_bulk()
    found: dict[User, list[Pool]] = {each: [] for each in invitees.values()}
    for (person, pool), event in _last_changes(invitees.values()).items():
        if event.detail.get("along_with") == manager.pk:
            found[invitees[person]].append(pools[pool])
    return {person: left for person, left in found.items() if left}


@transaction.atomic
def put_back(actor: User, manager: User, only: Collection[int] | None = None) -> int:
    """Vouch for those who were taken out, or for those with these ids. Says for how many."""
    actor.require(Role.ADMIN)
    waiting = taken_out(manager)
    chosen = [person for person in waiting if only is None or person.pk in only]
    for person in chosen:
        for pool in waiting[person]:
            add_members(actor, pool, [person])
    return len(chosen)


def _last_changes(people: Iterable[User]) -> dict[tuple[int, int], Event]:
    """By person and pool, the last time that they were added or removed."""
    events = Event.objects.filter(
        subject_type="user",
        subject_id__in=[each.pk for each in people],
        action__in=[audited.ADDED_TO_POOL.verb, audited.REMOVED_FROM_POOL.verb],
    )
    return {(event.subject_id, event.detail["pool"]): event for event in events.order_by("pk")}
