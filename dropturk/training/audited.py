"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

OVERRODE_GATE = Action("overrode the gate for", safe_to_undo=True)
CHOSE_MODEL = Action("chose the model of")
STARTED = Action("started", safe_to_undo=True)
CANCELLED_RUN = Action("cancelled")
CREATED_RULE = Action("created", safe_to_undo=True)
DELETED_RULE = Action("deleted")
TRAINED = Action("trained", safe_to_undo=True)
DOWNLOADED_MODEL = Action("downloaded", safe_to_undo=True)
WITHDREW_DATA = Action("withdrew data of")
RECLASSIFIED = Action("reclassified")
