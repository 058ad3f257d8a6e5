"""Running a whole Python command behind the walls, for work too long to be a call to a cell."""

import os
import runpy
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import msgspec

from ocr_bridge.jail import walls
from ocr_bridge.jail.client import INHERITED_VARIABLES

BOOT = (
    "import json, sys; sys.path[:] = json.loads(sys.argv.pop(1));"
    "from ocr_bridge.jail.commands import main; main()"
)


def confined(module: str, arguments: Sequence[object], policy: walls.Policy) -> dict[str, Any]:
    """The arguments for `subprocess.Popen` that run `python -m module` under this policy.

    The command gets none of the caller's secrets, and keeps its temporary files in the first
    writable folder.
    """
    setup = [msgspec.json.encode(each).decode() for each in (sys.path, policy)]
    inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    home = policy.writable[0]
    return {
        "args": [sys.executable, "-B", "-P", "-c", BOOT, *setup, module, *map(str, arguments)],
        "env": inherited | {"PYTHONUTF8": "1", "HOME": home, "TMPDIR": home},
        "cwd": home,
    }


def main() -> None:
    policy = msgspec.json.decode(sys.argv.pop(1), type=walls.Policy)
    module = sys.argv.pop(1)
    find_spec(module)  # Imports its packages while the folders around them can still be listed.
    walls.build(policy)()
    runpy.run_module(module, run_name="__main__", alter_sys=True)
