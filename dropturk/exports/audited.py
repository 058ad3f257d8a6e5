"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

EXPORTED = Action("exported", safe_to_undo=True)
DOWNLOADED_EXPORT = Action("downloaded", safe_to_undo=True)
DELETED_EXPORT = Action("deleted")
REMOVED_EXPORT = Action("removed")
