"""Synthetic training pages: `make_page` sets made-up text in real fonts and then damages it."""

from ocr_bridge.synth.fonts import FontLibrary
from ocr_bridge.synth.pages import make_page

__all__ = ["FontLibrary", "make_page"]
