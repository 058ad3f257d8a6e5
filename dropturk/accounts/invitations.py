"""The only way to an account. A link is enough, so no mail server is needed."""

from collections.abc import Collection

from django.conf import settings
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction

from dropturk.accounts import audited, tasks
from dropturk.accounts.actions import role_list
from dropturk.accounts.address_lists import people_in
from dropturk.accounts.models import Invitation, Pool, Role, User
from dropturk.accounts.pools import add_members, may_admit, require_may_admit
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.text import UNSTORABLE
from ocr_bridge.errors import BadFile

MAX_TABLE_ROWS = 1000
MAX_TABLE_BYTES = 2_000_000


def address(typed: str) -> str:
    email = typed.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Refused(f"“{typed[:80]}” is not an e-mail address.") from None
    if len(email) > 254 or email.endswith(".invalid"):
        raise Refused(f"“{typed[:80]}” cannot be used for an account.")
    return email


@transaction.atomic
def invite(
    actor: User,
    email: str,
    roles: Collection[str] = (Role.ANNOTATOR,),
    pools: Collection[Pool] = (),
    name: str = "",
) -> Invitation:
    """Invite someone, replacing any earlier invitation and its link."""
    actor.require(Role.MANAGER, Role.ADMIN)
    if set(roles) - {Role.ANNOTATOR} and not actor.has_role(Role.ADMIN):
        raise PermissionDenied("Only an admin may grant a role other than annotator.")
    for pool in pools:
        require_may_admit(actor, pool)
    if pools and Role.ANNOTATOR not in roles:
        raise Refused("Pools are for annotators. Add that role, or choose no pool.")
    email = address(email)
    if User.objects.filter(email=email).exists():
        raise Refused(f"{email} already has an account.")
    for earlier in Invitation.objects.visible_to(actor).filter(email=email):
        withdraw(actor, earlier)
    return _send(actor, {email: name}, role_list(roles), pools)[0]


def _send(
    actor: User, names: dict[str, str], roles: list[str], pools: Collection[Pool]
) -> list[Invitation]:
    """Invite these addresses, which have no account. The caller has checked the actor's rights."""
    earlier = Invitation.objects.filter(email__in=names)
    if rival := earlier.pending().first():
        raise Refused(f"{rival.email} has already been invited by {rival.invited_by}.")
    earlier.delete()
    try:
        sent = Invitation.objects.bulk_create(
            Invitation(email=email, name=_tidy(name), roles=roles, invited_by=actor)
            for email, name in names.items()
        )
    except IntegrityError:
        raise Refused("Somebody else has just invited this address.") from None
    for pool in pools:
        pool.invitations.add(*sent)
    ids = [pool.pk for pool in pools]
    for invitation in sent:
        record(actor, audited.INVITED, invitation, email=invitation.email, roles=roles, pools=ids)
    return sent


def _tidy(name: str) -> str:
    return " ".join(UNSTORABLE.sub(" ", name).split())[:100]


def mail(invitation: Invitation, site: str) -> None:
    """Send the link too, where there is a mail server. `site` is the address it starts with."""
    if settings.HAS_MAIL:
        transaction.on_commit(lambda: tasks.mail_invitation.delay(invitation.pk, site), robust=True)


@transaction.atomic
def invite_from_table(
    actor: User, pool: Pool, data: bytes, file_name: str
) -> tuple[list[Invitation], int]:
    """Bring everyone in a table into a pool, or nobody if a row is wrong.

    Returns the new invitations, and how many people had an account and were added at once.
    """
    require_may_admit(actor, pool)
    people = read_people(data, file_name)
    members = list(User.objects.filter(email__in=people))
    add_members(actor, pool, members)
    pending = list(Invitation.objects.visible_to(actor).pending().filter(email__in=people))
    for invitation in pending:
        add_pool(actor, invitation, pool)
    known = {each.email for each in members} | {each.email for each in pending}
    new = {email: name for email, name in people.items() if email not in known}
    return _send(actor, new, role_list([Role.ANNOTATOR]), [pool]), len(members)


def add_pool(actor: User, invitation: Invitation, pool: Pool) -> None:
    """The link stays as it was, since it may have been handed over already."""
    invitation.roles = role_list({*invitation.roles, Role.ANNOTATOR})
    invitation.save(update_fields=["roles"])
    invitation.pools.add(pool)
    record(actor, audited.ADDED_TO_POOL, invitation, pool=pool.pk)


def read_people(data: bytes, file_name: str) -> dict[str, str]:
    """Names by e-mail address."""
    if len(data) > MAX_TABLE_BYTES:
        raise Refused(f"{file_name} is larger than {MAX_TABLE_BYTES // 10**6} MB.")
    try:
        rows = list(people_in(data, file_name))
    except BadFile as reason:
        raise Refused(str(reason)) from reason
    if not 0 < len(rows) <= MAX_TABLE_ROWS:
        raise Refused(f"{file_name} has {len(rows):,} people. Give 1 to {MAX_TABLE_ROWS:,}.")
    people: dict[str, str] = {}
    for row, email, name in rows:
        try:
            people.setdefault(address(email), name)
        except Refused as reason:
            raise Refused(f"{file_name}, {row.place}: {reason}") from reason
    return people


@transaction.atomic
def withdraw(actor: User, invitation: Invitation) -> None:
    if not Invitation.objects.visible_to(actor).contains(invitation):
        raise PermissionDenied("Only its sender or an admin may withdraw an invitation.")
    record(actor, audited.WITHDREW_INVITATION, invitation, email=invitation.email)
    invitation.delete()


@transaction.atomic
def first_admin_invitation() -> Invitation | None:
    """The way into an installation that has no admin. It grants every role."""
    if User.objects.with_role(Role.ADMIN).exists():
        return None
    unaddressed = Invitation.objects.filter(email="")
    if pending := unaddressed.pending().first():
        return pending
    unaddressed.delete()
    return unaddressed.create(roles=Role.values, invited_by=User.objects.operator())


def pools_still_open(invitation: Invitation) -> list[Pool]:
    """Its sender holds the link too, so it leads only where they may still let people in."""
    return [pool for pool in invitation.pools.all() if may_admit(invitation.invited_by, pool)]


@transaction.atomic
def accept(invitation: Invitation, name: str, password: str | None, email: str = "") -> User:
    """Make the account. `email` counts only for the first admin, whose invitation has none."""
    email = invitation.email or address(email)
    pools = pools_still_open(invitation)
    # Of two people who use one link at once, only one deletes its row.
    _, deleted = Invitation.objects.pending().filter(pk=invitation.pk).delete()
    if not deleted.get(Invitation._meta.label):
        raise Refused("This invitation has been used or withdrawn.")
    if User.objects.filter(email=email).exists():
        raise Refused(f"{email} already has an account.")
    person = User(email=email, name=name, roles=invitation.roles)
    person.set_password(password)
    person.save()
    person.pools.set(pools)
    if person.has_role(Role.ADMIN):
        Invitation.objects.filter(email="").delete()
    record(person, audited.JOINED, person, roles=person.roles, invited_by=invitation.invited_by_id)
    return person
