"""Who may work on a job, how they are tested, and what their latest answers say of them."""

from dropturk.jobs.workers.eligibility import Workforce, job_barrier, job_for_exchange
from dropturk.jobs.workers.monitoring import own_figures, shown_accuracy

__all__ = ["Workforce", "job_barrier", "job_for_exchange", "own_figures", "shown_accuracy"]
