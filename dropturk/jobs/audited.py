"""What this app writes to the audit log."""

from dropturk.audit.actions import Action

CREATED_JOB = Action("created", safe_to_undo=True)
EXTENDED_JOB = Action("extended", safe_to_undo=True)
STEERED_JOB = Action("steered", safe_to_undo=True)
ENDED_JOB = Action("ended")
DELETED_JOB = Action("deleted")
CHANGED_WORKFORCE = Action("changed the workforce of")
GAVE_BACK_WORDS = Action("gave back words of")
RELEASED_WORDS = Action("released", safe_to_undo=True)
REVISED_GUIDELINES = Action("revised the guidelines of", safe_to_undo=True)
ADJUSTED_PAY = Action("adjusted the pay of")
DISMISSED_ALERT = Action("dismissed", safe_to_undo=True)

# These two pairs are said of jobs, and also of workers or templates.
PAUSED = Action("paused")
RESUMED = Action("resumed", safe_to_undo=True)
ARCHIVED = Action("archived", safe_to_undo=True)
RESTORED = Action("restored", safe_to_undo=True)

DECIDED = Action("decided", safe_to_undo=True)
CORRECTED = Action("corrected", safe_to_undo=True)
TOOK_BACK_DECISION = Action("took back the decision on", safe_to_undo=True)
ACCEPTED_MAJORITIES = Action("accepted the majorities in", safe_to_undo=True)
REOPENED = Action("reopened", safe_to_undo=True)
MARKED_GOLD = Action("marked", safe_to_undo=True)
UNMARKED_GOLD = Action("unmarked", safe_to_undo=True)
TRUSTED_GOLD = Action("trusted", safe_to_undo=True)

SAVED_TEMPLATE = Action("saved", safe_to_undo=True)
