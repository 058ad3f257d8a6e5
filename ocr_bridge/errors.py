"""Failures whose message is written for the person who caused or can fix them."""

import shlex
import sys


class OcrError(Exception):
    """Shown as it is, on one line, with no traceback."""


class BadFile(OcrError):
    """The input is damaged, unsupported, locked or past a limit."""


class NotInstalled(OcrError):
    """An optional part is missing. The message says how to install it."""


# The exit status of a command that may succeed later, as sysexits.h has it.
DISK_TROUBLE = 74


def pip_install(*packages: str) -> str:
    """The command that adds packages to this very environment, whichever is active in a shell."""
    return shlex.join([sys.executable, "-m", "pip", "install", *packages])
