from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from dropturk.accounts.models import Role, User

# Annotators work in a browser only, so no token leads around a pool's two-factor rule.
TOKEN_ROLES = (Role.MANAGER, Role.ENGINEER, Role.ADMIN, Role.SCAN_USER)


class TokenQuerySet(models.QuerySet["Token"]):
    def visible_to(self, user: User) -> "TokenQuerySet":
        return self.standing().filter(owner=user)

    def standing(self) -> "TokenQuerySet":
        """Those made since their account's last new password or recovery."""
        return self.filter(Q(owner__secured_at=None) | Q(created_at__gt=F("owner__secured_at")))

    def in_force(self) -> "TokenQuerySet":
        unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
        return self.standing().filter(unexpired, owner__is_active=True)


class Token(models.Model):
    """Its secret is shown once and never stored. Revoking it deletes the row."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    roles = models.JSONField()
    # The secret is 256 random bits, so a fast hash is as safe as a slow one.
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)
    # How many it has made in the minute of `used_at`.
    requests = models.PositiveIntegerField(default=0)

    objects = TokenQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def current_roles(self) -> list[str]:
        return [role for role in self.roles if role in self.owner.roles]

    def bearer(self) -> User:
        """The owner with this token's roles only, so that every action and query heeds them."""
        self.owner.roles = self.current_roles
        return self.owner
