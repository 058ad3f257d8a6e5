"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

CREATED_DATASET = Action("created", safe_to_undo=True)
GAVE_DATASET = Action("gave")
UPLOADED_DOCUMENT = Action("uploaded", safe_to_undo=True)
SET_UNIT = Action("set the unit of", safe_to_undo=True)
CUT_AS_PAGES = Action("cut again as pages", safe_to_undo=True)
NAMED_UPLOADER = Action("named the uploader of", safe_to_undo=True)
