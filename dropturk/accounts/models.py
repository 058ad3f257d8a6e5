import hashlib
import secrets
from datetime import datetime, timedelta
from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from dropturk.base.validators import between

# Accounts that never sign in get an address under a name reserved for that by RFC 2606.
OPERATOR_EMAIL = "operator@dropturk.invalid"
INVITATION_LIFE = timedelta(days=7)


def new_nonce() -> str:
    return secrets.token_hex(8)


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    MANAGER = "manager"
    ENGINEER = "engineer"
    ADMIN = "admin"
    SCAN_USER = "scan_user", "Scan user"


class Script(models.TextChoices):
    """Writing systems, by their ISO 15924 codes."""

    LATIN = "Latn"
    CYRILLIC = "Cyrl"
    GREEK = "Grek"
    ARABIC = "Arab"
    HEBREW = "Hebr"
    DEVANAGARI = "Deva"
    CHINESE = "Hani"
    JAPANESE = "Jpan"
    KOREAN = "Kore"
    OTHER = "Zzzz", "Other or unsure"


class UserManager(BaseUserManager["User"]):
    def operator(self) -> "User":
        """Whoever holds the server's shell. Commands and scheduled work act as this account."""
        defaults = {"name": "Operator", "roles": Role.values, "password": "!"}
        return self.get_or_create(email=OPERATOR_EMAIL, defaults=defaults)[0]

    def people(self) -> models.QuerySet["User"]:
        """Those who sign in: neither the operator nor workers from outside crowds."""
        return self.exclude(email=OPERATOR_EMAIL).filter(is_outside=False)

    def with_role(self, *any_of: Role) -> models.QuerySet["User"]:
        # SQLite cannot ask what a JSON list contains, so this searches its text.
        named = Q(*(("roles__icontains", f'"{role}"') for role in any_of), _connector=Q.OR)
        return self.people().filter(named, is_active=True)

    def visible_to(self, user: "User") -> models.QuerySet["User"]:
        """Those listed for this person: everyone for an admin, and annotators for a manager."""
        if user.has_role(Role.ADMIN):
            return self.people()
        return self.with_role(Role.ANNOTATOR) if user.has_role(Role.MANAGER) else self.none()


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100, blank=True)
    roles = models.JSONField(default=list)
    is_active = models.BooleanField(default=True)
    # Known only through a marketplace or an open link.
    is_outside = models.BooleanField(default=False)
    is_simulated = models.BooleanField(default=False)
    # Their signature was revoked, and they may not sign again until an admin allows it.
    is_barred_from_nda = models.BooleanField(default=False)
    joined_at = models.DateTimeField(default=timezone.now)
    # API tokens made before this time no longer work.
    secured_at = models.DateTimeField(null=True, blank=True)
    # Sessions and password reset links are signed with these, so a new value ends them all.
    session_nonce = models.CharField(max_length=16, blank=True)
    reset_nonce = models.CharField(max_length=16, blank=True)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email

    def get_session_auth_hash(self) -> str:
        signed = super().get_session_auth_hash() + self.session_nonce
        return salted_hmac("session", signed, algorithm="sha256").hexdigest()

    @property
    def is_operator(self) -> bool:
        return self.email == OPERATOR_EMAIL

    def has_role(self, *any_of: Role) -> bool:
        return self.is_active and any(role in self.roles for role in any_of)

    def require(self, *any_of: Role) -> None:
        if not self.has_role(*any_of):
            wanted = " or ".join(role.label.lower() for role in any_of)
            raise PermissionDenied(f"This needs the {wanted} role.")


class PoolQuerySet(models.QuerySet["Pool"]):
    def managed_by(self, user: User) -> "PoolQuerySet":
        """Those whose members this person may choose, and so let in on the pool's work."""
        inside = self.filter(is_outside=False)
        if user.has_role(Role.ADMIN):
            return inside
        if user.has_role(Role.MANAGER):
            return inside.filter(Q(pk__in=user.managed_pools.all()) | Q(managers=None)).distinct()
        return self.none()


class Pool(models.Model):
    """A workforce. An outside pool stands for a marketplace or an open link."""

    class Mfa(models.TextChoices):
        CONFIDENTIAL = "confidential", "For confidential work"
        ALWAYS = "always", "For all work"
        NEVER = "never", "Not required"

    name = models.CharField(max_length=100, unique=True)
    members = models.ManyToManyField(User, related_name="pools", blank=True)
    # With none named, every manager manages it.
    managers = models.ManyToManyField(User, related_name="managed_pools", blank=True)
    is_outside = models.BooleanField(default=False)
    mfa = models.CharField(max_length=12, choices=Mfa, default=Mfa.CONFIDENTIAL)
    # The scripts its members read, as values of `Script`.
    scripts = models.JSONField(default=list, blank=True)
    pay_per_answer = models.DecimalField(
        max_digits=8, decimal_places=4, default=0, validators=[MinValueValidator(0)]
    )
    pay_per_hour = models.DecimalField(
        max_digits=8, decimal_places=2, default=0, validators=[MinValueValidator(0)]
    )

    objects = PoolQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def script_labels(self) -> list[str]:
        return [script.label for script in Script if script in self.scripts]


def invitation_expiry() -> datetime:
    return timezone.now() + INVITATION_LIFE


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def pending(self) -> "InvitationQuerySet":
        return self.filter(expires_at__gt=timezone.now())

    def visible_to(self, user: User) -> "InvitationQuerySet":
        """Whoever sees an invitation has its link, and could take the account."""
        addressed = self.exclude(email="")
        return addressed if user.has_role(Role.ADMIN) else addressed.filter(invited_by=user)

    def opened_by(self, token: str) -> "InvitationQuerySet":
        try:
            return self.pending().filter(nonce=Invitation.signer().unsign(token))
        except signing.BadSignature:
            return self.none()


class Invitation(models.Model):
    """An account that waits for its owner. It is deleted when accepted or withdrawn."""

    # Empty for the first admin, who gives their own.
    email = models.EmailField(unique=True, blank=True)
    name = models.CharField(max_length=100, blank=True)
    roles = models.JSONField(default=list)
    pools = models.ManyToManyField(Pool, related_name="invitations", blank=True)
    invited_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    nonce = models.CharField(max_length=16, unique=True, default=new_nonce)
    expires_at = models.DateTimeField(default=invitation_expiry)
    mailed_at = models.DateTimeField(null=True, blank=True)

    objects = InvitationQuerySet.as_manager()

    def __str__(self) -> str:
        return self.email

    @staticmethod
    def signer() -> signing.Signer:
        """The link is signed, so that a copy of the database is not enough to make it."""
        return signing.Signer(salt="invitation", sep=".")

    @property
    def path(self) -> str:
        return reverse("people:join", args=[self.signer().sign(self.nonce)])

    @property
    def is_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Nda(models.Model):
    """One version of the agreement. Its text never changes; the newest is the current one."""

    text = models.TextField()
    # How long a signature on it lasts. Empty means until the next version.
    valid_days = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=between(1, 3650)
    )
    published_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    published_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"NDA version {self.pk}"

    @classmethod
    def current(cls) -> "Nda | None":
        return cls.objects.order_by("pk").last()

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


class SignatureQuerySet(models.QuerySet["Signature"]):
    def in_force(self, now: datetime | None = None) -> "SignatureQuerySet":
        current = Nda.objects.order_by("-pk").values("pk")[:1]
        unexpired = Q(expires_at=None) | Q(expires_at__gt=now or timezone.now())
        return self.filter(unexpired, nda=models.Subquery(current), revoked_at=None)


class Signature(models.Model):
    user = models.ForeignKey(User, models.PROTECT, related_name="signatures")
    nda = models.ForeignKey(Nda, models.PROTECT, related_name="signatures")
    signed_name = models.CharField(max_length=100)
    signed_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    objects = SignatureQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.nda}, signed by {self.user}"

    @property
    def status(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= timezone.now() else "signed"
