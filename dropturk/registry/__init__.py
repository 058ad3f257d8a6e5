"""OCR models, their stages, and which one reads what."""
