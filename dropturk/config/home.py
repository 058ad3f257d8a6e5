"""The folder that holds an installation's state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def prepare_home() -> Path:
    home = Path(os.environ.get("DROPTURK_HOME") or "~/.dropturk").expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for folder in ("files", "broker", "models"):
        (home / folder).mkdir(mode=0o700, exist_ok=True)
    # SQLite gives its journal files the mode of the database.
    with suppress(FileExistsError):
        (home / "dropturk.sqlite3").touch(mode=0o600, exist_ok=False)
    return home


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        # Linking is atomic, so processes that start together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text()
