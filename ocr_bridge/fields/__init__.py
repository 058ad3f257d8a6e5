"""The values that a document holds: by rules for receipts and invoices, or by a learned model."""

from ocr_bridge.fields.rules import Field, Fields, extract

__all__ = ["Field", "Fields", "extract"]
