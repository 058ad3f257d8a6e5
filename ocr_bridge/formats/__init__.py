"""Labelled data in the layouts that other tools read and write, one module for each.

`load` reads any of them. `writers.FORMATS` lists what can be written.
"""

from ocr_bridge.formats.folders import load
from ocr_bridge.formats.records import LabelledCrop, LabelledPage, Labels

__all__ = ["LabelledCrop", "LabelledPage", "Labels", "load"]
