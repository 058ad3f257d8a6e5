"""Finds tables from their ruled lines, or from the way their text lines up."""

from ocr_bridge.layout.tables.finding import aligned_tables, ruled_tables
from ocr_bridge.layout.tables.grid import Grid
from ocr_bridge.layout.tables.judging import is_till_roll

__all__ = ["Grid", "aligned_tables", "is_till_roll", "ruled_tables"]
