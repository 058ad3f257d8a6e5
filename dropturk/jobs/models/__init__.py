from dropturk.jobs.models.answers import Answer, Lease, Place
from dropturk.jobs.models.jobs import Job, Task
from dropturk.jobs.models.templates import Template

__all__ = ["Answer", "Job", "Lease", "Place", "Task", "Template"]
