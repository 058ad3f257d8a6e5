"""Ending the ways into an account: sessions, API tokens and password reset links."""

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.utils import timezone

from dropturk.accounts.models import User, new_nonce


class ResetTokens(PasswordResetTokenGenerator):
    """Django's tokens last until the password changes. These also end with `end_reset_links`."""

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return super()._make_hash_value(user, timestamp) + user.reset_nonce


def end_sessions(person: User) -> None:
    person.session_nonce = new_nonce()
    person.save(update_fields=["session_nonce"])


def end_reset_links(person: User) -> None:
    person.reset_nonce = new_nonce()
    person.save(update_fields=["reset_nonce"])


def end_all(person: User) -> None:
    """Whoever had got into the account may hold any of the three."""
    end_sessions(person)
    end_reset_links(person)
    person.secured_at = timezone.now()
    person.save(update_fields=["secured_at"])
