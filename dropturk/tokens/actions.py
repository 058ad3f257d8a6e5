import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Case, F, Q, When
from django.utils import timezone

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.tokens import audited
from dropturk.tokens.models import TOKEN_ROLES, Token

# Lets a secret scanner tell a leaked token from other random text.
PREFIX = "dropturk_"
MOST_TOKENS = 20


def roles_on_offer(user: User) -> list[Role]:
    return [role for role in TOKEN_ROLES if user.has_role(role)]


@transaction.atomic
def create_token(
    actor: User, name: str, roles: Collection[str], days: int | None = None
) -> tuple[Token, str]:
    """Make a token that lasts `days`, or until revoked. Also returns its secret."""
    actor.require(*TOKEN_ROLES)
    if not roles or not set(roles) <= set(roles_on_offer(actor)):
        raise Refused("Choose one or more of your own roles.")
    if Token.objects.visible_to(actor).count() >= MOST_TOKENS:
        raise Refused(f"You have {MOST_TOKENS} tokens. Revoke one first.")
    secret = PREFIX + secrets.token_urlsafe(32)
    token = actor.tokens.create(
        name=name,
        roles=[role.value for role in TOKEN_ROLES if role in roles],
        sha256=_digest(secret),
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )
    record(actor, audited.CREATED_TOKEN, token, roles=token.roles, days=days)
    return token, secret


@transaction.atomic
def revoke_token(actor: User, token: Token) -> None:
    if token.owner_id != actor.pk:
        raise PermissionDenied("This token is somebody else's.")
    record(actor, audited.REVOKED_TOKEN, token)
    token.delete()


def find_token(secret: str) -> Token | None:
    return Token.objects.in_force().select_related("owner").filter(sha256=_digest(secret)).first()


def count_request(token: Token, now: datetime, most_a_minute: int) -> bool:
    """Say whether the token had a request left. One statement, so processes cannot race past."""
    this_minute = Q(used_at__gte=now.replace(second=0, microsecond=0))
    with_room = Token.objects.filter(pk=token.pk).exclude(this_minute, requests__gte=most_a_minute)
    requests = Case(When(this_minute, then=F("requests") + 1), default=1)
    return bool(with_room.update(used_at=now, requests=requests))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
