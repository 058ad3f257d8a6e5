"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

REGISTERED_ENDPOINT = Action("registered", safe_to_undo=True)
CHANGED_ENDPOINT = Action("changed the terms of")
SENT_TO_ENDPOINT = Action("sent to a model", safe_to_undo=True)
CHOSE_PREREADERS = Action("chose the models for")
ADDED_IMPORTED_MODEL = Action("added", safe_to_undo=True)
