"""Pixels: loading them from files, turning and cutting them, and encoding them again."""

from ocr_bridge.imaging.codec import decode, encode, encode_crops, media_type
from ocr_bridge.imaging.colour import decolorize
from ocr_bridge.imaging.files import Document, load_pages, open_document
from ocr_bridge.imaging.pixels import Pixels, cut, rescale, to_grey, turn
from ocr_bridge.imaging.strokes import Stroke, draw_strokes, has_several_lines

__all__ = [
    "Document",
    "Pixels",
    "Stroke",
    "cut",
    "decode",
    "decolorize",
    "draw_strokes",
    "encode",
    "encode_crops",
    "has_several_lines",
    "load_pages",
    "media_type",
    "open_document",
    "rescale",
    "to_grey",
    "turn",
]
