"""Searchable PDFs: the original page, with its words in a hidden layer."""

from ocr_bridge.pdf.writer import is_signed, write

__all__ = ["is_signed", "write"]
