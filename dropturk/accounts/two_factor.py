"""Two-factor seeds, which a backup holds encrypted under the site's secret key.

With a seed, whoever held a backup could make codes for the running site. The live database holds
them plainly, so that changing the secret key locks nobody out.
"""

from collections.abc import Callable

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import generate_totp_secret

from dropturk.base.encryption import decrypt, encrypt, is_encrypted

# Where allauth keeps the seed of an authenticator app, and that of the recovery codes.
SEEDS = ("secret", "seed")


def encrypt_seeds(database: str) -> None:
    _change_seeds(database, lambda seed: seed if is_encrypted(seed) else encrypt(seed))


def decrypt_seeds(database: str) -> None:
    """Those of another secret key stay encrypted, and work again if that key is put back."""
    _change_seeds(database, lambda seed: _readable(seed) or seed)


def _change_seeds(database: str, change: Callable[[str], str]) -> None:
    rows = Authenticator.objects.using(database)
    authenticators = list(rows)
    for each in authenticators:
        each.data |= {name: change(each.data[name]) for name in SEEDS if name in each.data}
    rows.bulk_update(authenticators, ["data"], batch_size=500)


def _readable(seed: str) -> str | None:
    return decrypt(seed) if is_encrypted(seed) else seed


class Adapter(DefaultMFAAdapter):
    def decrypt(self, encrypted_text: str) -> str:
        """A seed that cannot be read is replaced by a random one, so that no code fits it."""
        return _readable(encrypted_text) or generate_totp_secret()
