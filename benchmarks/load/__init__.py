"""What the benchmarks that put a running installation under load have in common."""

import os
import signal

import django


def set_up_django() -> None:
    """Make models importable, out of reach of any real installation that the shell names."""
    for name in [name for name in os.environ if name.startswith(("DROPTURK_", "AWS_"))]:
        del os.environ[name]
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that its servers stop with it.
