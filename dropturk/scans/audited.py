"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

OPENED_DONATIONS = Action("opened donations to")
DONATED = Action("donated", safe_to_undo=True)
UPLOADED_SCAN = Action("uploaded", safe_to_undo=True)
CORRECTED_SCAN = Action("corrected", safe_to_undo=True)
DELETED_SCAN = Action("deleted")
