"""DropTurk: from scanned words to agreed labels to a better OCR model."""
