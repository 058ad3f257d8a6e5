"""An installation of a benchmark's own."""

import os
from pathlib import Path

from dropturk.ops.startup import start_django


def use_home(home: Path | str, database_url: str | None = None) -> None:
    """Point this process and its children at `home`, and at nothing that is in real use."""
    for name in [name for name in os.environ if name.startswith("DROPTURK_")]:
        del os.environ[name]
    os.environ["DROPTURK_HOME"] = str(home)
    os.environ["DROPTURK_DATABASE_URL"] = database_url or ""
    os.environ["DJANGO_SETTINGS_MODULE"] = "dropturk.config.settings"


def start_in(home: Path | str, database_url: str | None = None) -> None:
    use_home(home, database_url)
    start_django()
