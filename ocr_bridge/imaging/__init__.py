"""Pixels: loading them from files, turning and cutting them, and encoding them again."""

from ocr_bridge.imaging.codec import decode, encode, media_type
from ocr_bridge.imaging.files import load_pages, open_document
from ocr_bridge.imaging.pixels import Pixels, cut, to_grey, turn

__all__ = [
    "Pixels",
    "cut",
    "decode",
    "encode",
    "load_pages",
    "media_type",
    "open_document",
    "to_grey",
    "turn",
]
