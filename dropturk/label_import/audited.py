"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

UPLOADED_LABELS = Action("uploaded", safe_to_undo=True)
CONFIRMED_LABELS = Action("confirmed", safe_to_undo=True)
DISCARDED_LABELS = Action("discarded")
