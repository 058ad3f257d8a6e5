import logging
from collections.abc import Collection
from decimal import Decimal
from typing import Self

import msgspec

from dropturk.client.rows import Row, polls

logger = logging.getLogger("dropturk.client")


class Progress(msgspec.Struct):
    tasks: int
    open: int
    done: int
    in_review: int
    held: int
    answers: int
    estimated_accuracy: float | None
    spent: Decimal


class Job(Row):
    route = "jobs"

    name: str
    dataset: int
    stage: str
    progress: Progress

    def wait(
        self, timeout: float | None = None, until: Collection[str] = ("finished", "ended")
    ) -> Self:
        """Return once its stage is one of `until`. Raises `TimeoutError` after `timeout` seconds.

        At a stage that needs a manager, such as review, it logs a warning and goes on waiting.
        """
        reported = "running"
        for _ in polls(self.path, timeout):
            if self.refresh().stage in until:
                break
            if self.stage not in (reported, "running"):
                logger.warning("The job “%s” waits for a manager: %s.", self.name, self.stage)
            reported = self.stage
        return self

    def pause(self) -> Self:
        self._api.post(f"{self.path}/pause")
        return self.refresh()

    def resume(self) -> Self:
        self._api.post(f"{self.path}/resume")
        return self.refresh()
