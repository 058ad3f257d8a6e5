"""What this app writes to the audit log. Undoing any of it could have work paid twice."""

from dropturk.audit.actions import Action

CLOSED_PERIOD = Action("closed")
MARKED_PAID = Action("marked as paid")
MARKED_UNPAID = Action("marked as unpaid")
