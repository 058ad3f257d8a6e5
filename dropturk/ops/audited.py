"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

BACKED_UP = Action("backed up", safe_to_undo=True)
RESTORED_BACKUP = Action("restored a backup", safe_to_undo=True)
