"""Turns a page's words into lines, paragraphs, headings, lists and tables, in reading order."""

from ocr_bridge.layout.hyphens import WholeWord, text_lines, whole_words
from ocr_bridge.layout.structure import Block, FilledCell, blocks

__all__ = ["Block", "FilledCell", "WholeWord", "blocks", "text_lines", "whole_words"]
