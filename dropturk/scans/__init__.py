"""Production OCR: searchable PDFs, search and donation."""
