from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import Q
from django.utils import timezone

# Accounts that never sign in get an address under a name reserved for that by RFC 2606.
OPERATOR_EMAIL = "operator@dropturk.invalid"


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    MANAGER = "manager"
    ENGINEER = "engineer"
    ADMIN = "admin"
    SCAN_USER = "scan_user", "Scan user"


class UserManager(BaseUserManager["User"]):
    def operator(self) -> "User":
        """Whoever holds the server's shell. Commands and scheduled work act as this account."""
        defaults = {"name": "Operator", "roles": Role.values, "password": "!"}
        return self.get_or_create(email=OPERATOR_EMAIL, defaults=defaults)[0]

    def people(self) -> models.QuerySet["User"]:
        """Those who sign in: neither the operator nor workers from outside crowds."""
        return self.exclude(email=OPERATOR_EMAIL).filter(is_outside=False)


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100, blank=True)
    roles = models.JSONField(default=list)
    is_active = models.BooleanField(default=True)
    # Known only through a marketplace or an open link.
    is_outside = models.BooleanField(default=False)
    is_simulated = models.BooleanField(default=False)
    joined_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email

    @property
    def is_operator(self) -> bool:
        return self.email == OPERATOR_EMAIL

    def has_role(self, *any_of: Role) -> bool:
        return self.is_active and any(role in self.roles for role in any_of)

    def require(self, *any_of: Role) -> None:
        if not self.has_role(*any_of):
            wanted = " or ".join(role.label.lower() for role in any_of)
            raise PermissionDenied(f"This needs the {wanted} role.")


class Pool(models.Model):
    """A workforce. An outside pool stands for a marketplace or an open link."""

    name = models.CharField(max_length=100, unique=True)
    members = models.ManyToManyField(User, related_name="pools", blank=True)
    is_outside = models.BooleanField(default=False)
    # The scripts its members read, as ISO 15924 codes such as "Latn".
    scripts = models.JSONField(default=list, blank=True)
    pay_per_answer = models.DecimalField(max_digits=8, decimal_places=4, default=0)
    pay_per_hour = models.DecimalField(max_digits=8, decimal_places=2, default=0)

    def __str__(self) -> str:
        return self.name


class Nda(models.Model):
    """One version of the agreement. Its text never changes; the newest is the current one."""

    text = models.TextField()
    published_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    published_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"NDA version {self.pk}"


class SignatureQuerySet(models.QuerySet["Signature"]):
    def in_force(self) -> "SignatureQuerySet":
        current = Nda.objects.order_by("-pk").values("pk")[:1]
        unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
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
