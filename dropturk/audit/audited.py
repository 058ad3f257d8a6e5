"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

EXPORTED_LOG = Action("exported the audit log", safe_to_undo=True)
