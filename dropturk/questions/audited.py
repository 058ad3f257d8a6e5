"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

ANSWERED = Action("answered", safe_to_undo=True)
CONTESTED = Action("contested", safe_to_undo=True)
