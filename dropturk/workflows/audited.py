"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

RECLASSIFIED = Action("reclassified")
WITHDREW_DOCUMENT = Action("withdrew")
SET_EXPIRY = Action("set the expiry of")
REPAIRED = Action("repaired", safe_to_undo=True)
