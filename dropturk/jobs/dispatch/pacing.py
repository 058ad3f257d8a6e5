"""The cap on how fast one person can pull confidential crops, over all their jobs and tabs.

The allowance holds a minute's worth and refills evenly, so only a sustained rush meets it.
"""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings

from dropturk.accounts.privacy import Privacy
from dropturk.base.rows import update_rows
from dropturk.datasets.models import BROWSING_ROLES, Document
from dropturk.jobs import queries
from dropturk.jobs.dispatch.queue import Queue
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.models import Allowance, Lease

MINUTE = timedelta(minutes=1)
# How many words a task counts as. A sheet is checked much faster than it could be typed.
WORDS_A_PAGE, WORDS_ON_A_SHEET = 30, 1 / 3


class Pace:
    """One lease's use of the allowance. Make it inside the lease's transaction."""

    def __init__(self, queue: Queue) -> None:
        self.worker, self.now, job = queue.worker, queue.now, queue.job
        self.allowance = None
        rate, kind = settings.CONFIDENTIAL_WORDS_A_MINUTE, KINDS[job.template.kind]
        # Without a pool or a clearance, people are shown only what they could browse anyway.
        may_browse = job.pool_id is None or queue.barred_because
        is_capped = rate > 0 and job.dataset.privacy == Privacy.CONFIDENTIAL
        if is_capped and not (may_browse or self.worker.is_simulated):
            words: float = WORDS_A_PAGE if kind.is_about_pages else 1
            words = WORDS_ON_A_SHEET if kind.screen > 1 else words
            self.price = min(MINUTE, MINUTE * words / rate)
            self.allowance = self._locked_allowance()
            self.allowance.full_at = max(self.allowance.full_at, self.now)

    def allows(self, count: int) -> int:
        if not (self.allowance and self.price):
            return count
        return max(0, min(count, (self.now + MINUTE - self.allowance.full_at) // self.price))

    def charge(self, leases: Sequence[Lease]) -> None:
        if self.allowance:
            documents = [lease.task.document_id for lease in leases]
            own = self._own_uploads_among(documents)
            self.allowance.full_at += self.price * sum(pk not in own for pk in documents)
            update_rows([self.allowance], ["full_at"])

    def _locked_allowance(self) -> Allowance:
        if found := queries.locked_allowance(self.worker):
            return found[0]
        allowances = Allowance.objects.select_for_update()
        return allowances.get_or_create({"full_at": self.now}, worker=self.worker)[0]

    def _own_uploads_among(self, documents: Sequence[int]) -> set[int]:
        if not self.worker.has_role(*BROWSING_ROLES):  # Then nothing counts as their upload.
            return set()
        uploads = Document.objects.own_uploads(self.worker).filter(pk__in=documents)
        return set(uploads.values_list("pk", flat=True))
