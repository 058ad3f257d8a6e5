from dropturk.jobs.models.answers import Answer, AnswerSlot, Lease
from dropturk.jobs.models.decisions import Decision, OriginalCrop
from dropturk.jobs.models.exposure import Allowance, Hold
from dropturk.jobs.models.fields import FieldDecision
from dropturk.jobs.models.guidelines import Guidelines, JobExample
from dropturk.jobs.models.jobs import Job
from dropturk.jobs.models.quality import Alert, Gold, PossibleDispute
from dropturk.jobs.models.tasks import Task
from dropturk.jobs.models.templates import Example, Template
from dropturk.jobs.models.totals import HourlyWork, JobTotals, PayEntry, WorkerRecord

__all__ = [
    "Alert",
    "Allowance",
    "Answer",
    "AnswerSlot",
    "Decision",
    "Example",
    "FieldDecision",
    "Gold",
    "Guidelines",
    "Hold",
    "HourlyWork",
    "Job",
    "JobExample",
    "JobTotals",
    "Lease",
    "OriginalCrop",
    "PayEntry",
    "PossibleDispute",
    "Task",
    "Template",
    "WorkerRecord",
]
