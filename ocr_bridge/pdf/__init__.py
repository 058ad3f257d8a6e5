"""Searchable PDFs: the original page, with its words in a hidden layer."""

from ocr_bridge.pdf.writer import is_signed, is_someone_elses, write

__all__ = ["is_signed", "is_someone_elses", "write"]
