"""OCR as a library: read pages, write searchable PDFs, retrain the bundled model."""

import os

# Nothing phones home. ONNX Runtime reads this once, when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
