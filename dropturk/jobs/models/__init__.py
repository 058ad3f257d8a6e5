from dropturk.jobs.models.answers import Answer, Lease, Place
from dropturk.jobs.models.checks import Alert, Gold
from dropturk.jobs.models.exposure import Allowance, Hold
from dropturk.jobs.models.jobs import Job, Task
from dropturk.jobs.models.templates import Example, Template
from dropturk.jobs.models.totals import Progress, Shift, Standing

__all__ = [
    "Alert",
    "Allowance",
    "Answer",
    "Example",
    "Gold",
    "Hold",
    "Job",
    "Lease",
    "Place",
    "Progress",
    "Shift",
    "Standing",
    "Task",
    "Template",
]
