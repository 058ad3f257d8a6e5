"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

UPLOADED_MODEL = Action("uploaded", safe_to_undo=True)
ADDED_ENGINE = Action("added", safe_to_undo=True)
STAGED = Action("staged")
ROLLED_BACK = Action("rolled back")
