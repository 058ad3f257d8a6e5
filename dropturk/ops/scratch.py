"""A folder for each process's temporary files, so that a killed process leaves no document behind.

Reading a document makes a temporary copy of it. Left in the system's own temporary folder, that
copy would outlive the document's withdrawal.
"""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from django.conf import settings

# Each folder's process holds a lock on this file, which the system releases however it ends.
OWNER = "owner.lock"

_until_exit = ExitStack()


@contextmanager
def scratch_folder() -> Iterator[None]:
    """Have `tempfile` use a new folder, and erase the folders of processes that have died."""
    root = settings.HOME / "scratch"
    root.mkdir(exist_ok=True)
    with ExitStack() as cleanup:
        # One process at a time, or a folder could be erased before its maker has locked it.
        with (settings.HOME / "scratch.lock").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            for other in root.iterdir():
                _erase_if_abandoned(other)
            folder = Path(tempfile.mkdtemp(dir=root))
            fcntl.flock(cleanup.enter_context((folder / OWNER).open("w")), fcntl.LOCK_EX)
        usual, tempfile.tempdir = tempfile.tempdir, str(folder)
        try:
            yield
        finally:
            tempfile.tempdir = usual
            shutil.rmtree(folder, ignore_errors=True)


def use_scratch_folder_until_exit() -> None:
    _until_exit.enter_context(scratch_folder())


def _erase_if_abandoned(folder: Path) -> None:
    with suppress(OSError), (folder / OWNER).open("w") as owner:
        fcntl.flock(owner, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(folder)
