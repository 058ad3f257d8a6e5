"""Pixels: loading them from files, turning and cutting them, and encoding them again."""

from ocr_bridge.imaging.codec import decode, encode, encode_crops, media_type
from ocr_bridge.imaging.files import Document, load_pages, open_document
from ocr_bridge.imaging.pixels import Pixels, cut, to_grey, turn

__all__ = [
    "Document",
    "Pixels",
    "cut",
    "decode",
    "encode",
    "encode_crops",
    "load_pages",
    "media_type",
    "open_document",
    "to_grey",
    "turn",
]
