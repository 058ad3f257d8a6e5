"""Finds tables from their ruled lines, or from the way their text lines up."""

from ocr_bridge.layout.tables.aligned import aligned_tables
from ocr_bridge.layout.tables.grid import Grid
from ocr_bridge.layout.tables.judging import is_till_roll
from ocr_bridge.layout.tables.ruled import ruled_tables

__all__ = ["Grid", "aligned_tables", "is_till_roll", "ruled_tables"]
