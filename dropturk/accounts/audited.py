"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

CHANGED_ROLES = Action("changed roles")
SWITCHED_ON = Action("switched on", safe_to_undo=True)
SWITCHED_OFF = Action("switched off")
MADE_RESET_LINK = Action("made a reset link")
TURNED_OFF_TWO_FACTOR = Action("turned off two-factor")
TURNED_ON_TWO_FACTOR = Action("turned on two-factor")
CREATED_POOL = Action("created", safe_to_undo=True)
CHANGED_POOL = Action("changed")
ADDED_TO_POOL = Action("added to a pool", safe_to_undo=True)
REMOVED_FROM_POOL = Action("removed from a pool")
PUBLISHED_NDA = Action("published")
SIGNED_NDA = Action("signed", safe_to_undo=True)
REVOKED_NDA = Action("revoked the NDA")
ALLOWED_SIGNING = Action("allowed signing", safe_to_undo=True)
SIGNED_IN = Action("signed in", safe_to_undo=True)
CHANGED_PASSWORD = Action("changed password")
INVITED = Action("invited", safe_to_undo=True)
WITHDREW_INVITATION = Action("withdrew")
JOINED = Action("joined", safe_to_undo=True)
LINKED_SINGLE_SIGN_ON = Action("linked single sign-on")
