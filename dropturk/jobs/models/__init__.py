from dropturk.jobs.models.answers import Answer, Lease, Place
from dropturk.jobs.models.jobs import Job, Task
from dropturk.jobs.models.templates import Example, Template

__all__ = ["Answer", "Example", "Job", "Lease", "Place", "Task", "Template"]
