"""OCR as a library: read pages, write searchable PDFs, retrain the bundled model."""
