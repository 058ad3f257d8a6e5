import fcntl

import django
from django.conf import settings
from django.core.management import call_command


def start_django() -> None:
    """Set Django up and migrate. A command calls this before it imports any model."""
    django.setup()
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        call_command("migrate", verbosity=0, skip_checks=True)
