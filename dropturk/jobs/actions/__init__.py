"""What managers do. `fields`, `guidelines`, `review` and `templating` are imported as modules."""

from dropturk.jobs.actions.crowds import give_back, release_holds
from dropturk.jobs.actions.ending import archive_job, delete_job, end_job, why_not_deletable
from dropturk.jobs.actions.jobs import (
    add_new_words,
    change_workforce,
    count_left_to_other_pools,
    count_new_words,
    create_job,
    dismiss_alert,
    pause_job,
    require_manager_of,
    resume_job,
    steer_job,
)
from dropturk.jobs.actions.workers import (
    adjust_pay,
    allow_new_practice,
    pause_worker,
    resume_worker,
)

__all__ = [
    "add_new_words",
    "adjust_pay",
    "allow_new_practice",
    "archive_job",
    "change_workforce",
    "count_left_to_other_pools",
    "count_new_words",
    "create_job",
    "delete_job",
    "dismiss_alert",
    "end_job",
    "give_back",
    "pause_job",
    "pause_worker",
    "release_holds",
    "require_manager_of",
    "resume_job",
    "resume_worker",
    "steer_job",
    "why_not_deletable",
]
