"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

CREATED_DATASET = Action("created", safe_to_undo=True)
GAVE_DATASET = Action("gave")
UPLOADED_DOCUMENT = Action("uploaded", safe_to_undo=True)
