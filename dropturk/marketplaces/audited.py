"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

LAUNCHED = Action("launched", safe_to_undo=True)
STOPPED = Action("stopped")
REPLACED_LINK = Action("replaced the link of")
DECIDED_BATCH = Action("decided")
APPROVED_BATCH = Action("approved")
REJECTED_BATCH = Action("rejected")
