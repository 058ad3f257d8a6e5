"""A sandbox for code that parses untrusted files. docs/sandbox.md says what it holds back."""

from ocr_bridge.jail.client import Cell, Jail, SharedCell
from ocr_bridge.jail.walls import Policy, missing

__all__ = ["Cell", "Jail", "Policy", "SharedCell", "missing"]
