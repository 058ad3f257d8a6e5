"""Credentials that the server must be able to read back, encrypted under the site's secret key.

That key is in neither the database nor a backup, so a copy of either gives none of them away.
"""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def encrypt(credential: str) -> str:
    return _cipher().encrypt(credential.encode()).decode() if credential else ""


def decrypt(stored: str) -> str | None:
    """None if it was encrypted under another secret key."""
    try:
        return _cipher().decrypt(stored).decode() if stored else ""
    except InvalidToken:
        return None


def is_encrypted(stored: str) -> bool:
    """Every Fernet token begins so: with its version, and the high bytes of its time."""
    return stored.startswith("gAAAA")


def _cipher() -> Fernet:
    key = salted_hmac("stored credentials", "", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
