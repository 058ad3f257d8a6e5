"""A sandbox for code that parses untrusted files. docs/sandbox.md says what it holds back."""

from ocr_bridge.jail.client import Cell, Jail, SharedCell
from ocr_bridge.jail.commands import confined
from ocr_bridge.jail.walls import Policy, missing

# A model folder that holds a file of this name is loaded only by children, behind the walls.
UNTRUSTED_MARK = "untrusted"

__all__ = ["UNTRUSTED_MARK", "Cell", "Jail", "Policy", "SharedCell", "confined", "missing"]
