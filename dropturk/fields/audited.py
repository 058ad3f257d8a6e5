"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

STARTED = Action("started", safe_to_undo=True)
CANCELLED_RUN = Action("cancelled", safe_to_undo=True)
TRAINED = Action("trained", safe_to_undo=True)
STAGED = Action("staged", safe_to_undo=True)
OVERRODE_GATE = Action("overrode the gate for", safe_to_undo=True)
ROLLED_BACK = Action("rolled back")
DOWNLOADED_MODEL = Action("downloaded", safe_to_undo=True)
WITHDREW_DATA = Action("withdrew data of")
RECLASSIFIED = Action("reclassified")
CHOSE_FOR_SCANS = Action("chose for scans", safe_to_undo=True)
STOPPED_FOR_SCANS = Action("stopped using for scans", safe_to_undo=True)
IMPORTED_LABELS = Action("imported field labels into", safe_to_undo=True)
EXPORTED_LABELS = Action("exported field labels of", safe_to_undo=True)
