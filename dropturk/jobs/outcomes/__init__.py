"""The one owner of what follows from answers and decisions.

Labels, a crop's rotation and script, task states, credit, gold, totals and pay are written only
here. Each change locks the data set (`ledger`), alters the facts, and has a `Settlement` bring
the rest into line. `checking` works it all out again from nothing, and must agree.
"""

from dropturk.jobs.outcomes.checking import Difference, differences, repair
from dropturk.jobs.outcomes.decisions import record_decisions
from dropturk.jobs.outcomes.erasing import erase_some_tasks
from dropturk.jobs.outcomes.field_decisions import record_field_decisions, take_back_field_decision
from dropturk.jobs.outcomes.ledger import charge_for_batch, lock_outcomes, raise_alert

__all__ = [
    "Difference",
    "charge_for_batch",
    "differences",
    "erase_some_tasks",
    "lock_outcomes",
    "raise_alert",
    "record_decisions",
    "record_field_decisions",
    "repair",
    "take_back_field_decision",
]
