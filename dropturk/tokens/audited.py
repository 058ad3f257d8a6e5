"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

CREATED_TOKEN = Action("created", safe_to_undo=True)
REVOKED_TOKEN = Action("revoked")
