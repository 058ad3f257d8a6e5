"""Changes to pools. Letting someone into a pool shows them its work, so that is checked apart."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from dropturk.accounts import audited
from dropturk.accounts.models import Pool, Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused

# Each says whether a pool is sent data that a person may not see. Jobs and donations lie in layers
# above this one, so `workflows` adds its check here when Django starts.
HIDDEN_WORK_CHECKS: list[Callable[[User, Pool], bool]] = []
MFA_FROM_LOOSEST: Sequence[str] = [Pool.Mfa.NEVER, Pool.Mfa.CONFIDENTIAL, Pool.Mfa.ALWAYS]


def admission_barrier(actor: User, pool: Pool) -> str | None:
    """Why this manager may not let anyone further into the pool, or None when they may."""
    if actor.has_role(Role.ADMIN) or not any(check(actor, pool) for check in HIDDEN_WORK_CHECKS):
        return None
    return (
        f"“{pool}” works on data that you may not see. Only an admin, or a manager who may see "
        "all of it, can add people or relax two-factor sign-in."
    )


def may_admit(actor: User, pool: Pool) -> bool:
    return Pool.objects.managed_by(actor).contains(pool) and not admission_barrier(actor, pool)


def require_may_admit(actor: User, pool: Pool) -> None:
    require_managed(actor, pool)
    if reason := admission_barrier(actor, pool):
        raise Refused(reason)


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
    if MFA_FROM_LOOSEST.index(fields.get("mfa", pool.mfa)) < MFA_FROM_LOOSEST.index(pool.mfa):
        require_may_admit(actor, pool)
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
    require_may_admit(actor, pool)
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
