"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

ALLOWED_ORIGIN = Action("allowed", safe_to_undo=True)
REMOVED_ORIGIN = Action("removed")
CREATED_WEBHOOK = Action("created", safe_to_undo=True)
SWITCHED_ON_WEBHOOK = Action("switched on", safe_to_undo=True)
SWITCHED_OFF_WEBHOOK = Action("switched off")
DELETED_WEBHOOK = Action("deleted")
