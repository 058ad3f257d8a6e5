"""Working out everything that is derived again, from nothing, and comparing it with what is stored.

Its findings name rows and fields, and never quote a document.
"""

from dropturk.jobs.outcomes.checking.finding import Difference
from dropturk.jobs.outcomes.checking.running import differences, repair

__all__ = ["Difference", "differences", "repair"]
