"""One person's files on every core: a jailed child per core, and results in the order given."""

import math
import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from ocr_bridge.errors import BadFile
from ocr_bridge.jail import Cell, SharedCell
from ocr_bridge.limits import MAX_CROP_BYTES, open_file
from ocr_bridge.page import Page, Reading
from ocr_bridge.pipeline.reader import CROPS_PER_CALL, start_jail

Task = TypeVar("Task")
Result = TypeVar("Result")

PAGES_PER_TASK = 8
# Each task opens the file anew, which in a TIFF means finding every frame.
TASKS_PER_LONG_FILE = 100
TASKS_AHEAD_PER_THREAD = 4


@dataclass(frozen=True, slots=True)
class PageResult:
    """A page of the file at `index` among those given, or the failure that ended that file."""

    index: int
    page_count: int
    outcome: Page | BadFile


@dataclass
class _Span:
    index: int
    path: Path | str
    page_count: int
    numbers: range
    outcomes: list[Page | BadFile] = field(default_factory=list)


class Batch:
    def __init__(
        self, engine: str = "native", model: Path | None = None, threads: int | None = None
    ) -> None:
        self._jail = start_jail(engine, model, preload=False)
        self._threads = threads or usable_cores()
        self._pool = ThreadPoolExecutor(self._threads)
        self._cells: dict[int, SharedCell] = defaultdict(partial(SharedCell, self._jail))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._jail.close()
        self._pool.shutdown()
        for cell in self._cells.values():
            cell.close()

    def cell(self) -> Cell:
        """This thread's child."""
        return self._cells[threading.get_ident()]()

    def read(self, paths: Iterable[Path | str]) -> Iterator[PageResult]:
        failed: set[int] = set()
        for span in self.in_order(self._read_span, self._spans(paths, failed)):
            for outcome in span.outcomes if span.index not in failed else ():
                if isinstance(outcome, BadFile):
                    failed.add(span.index)
                yield PageResult(span.index, span.page_count, outcome)

    def recognize(self, paths: Sequence[Path | str]) -> Iterator[Reading | BadFile]:
        """One result for each crop file. Groups are the same whatever the number of cores."""
        starts = range(0, len(paths), CROPS_PER_CALL)
        groups = (paths[start : start + CROPS_PER_CALL] for start in starts)
        for readings in self.in_order(self._recognize_group, groups):
            yield from readings

    def in_order(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Like `map`, on the batch's threads, and only a few tasks ahead of the caller."""
        running: deque[Future[Result]] = deque()
        for task in tasks:
            running.append(self._pool.submit(work, task))
            most = TASKS_AHEAD_PER_THREAD * self._threads
            while running and (running[0].done() or len(running) >= most):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def _spans(self, paths: Iterable[Path | str], failed: set[int]) -> Iterator[_Span]:
        for index, path in enumerate(paths):
            try:
                with open_file(path) as file:
                    count = self.cell().call("count_pages", int, file=file)
            except BadFile as error:
                yield _Span(index, path, 1, range(0), [error])
                continue
            first, most = 1, max(PAGES_PER_TASK, count // TASKS_PER_LONG_FILE)
            while first <= count and index not in failed:
                # Spans shrink toward the end, so that the cores finish together.
                size = min(most, math.ceil((count + 1 - first) / self._threads / 2))
                yield _Span(index, path, count, range(first, first + size))
                first += size

    def _read_span(self, span: _Span) -> _Span:
        if span.numbers:
            try:
                with open_file(span.path) as file:
                    numbers = list(span.numbers)
                    for page in self.cell().stream("read", Page, file=file, numbers=numbers):
                        span.outcomes.append(page)
            except BadFile as error:
                span.outcomes.append(error)
        return span

    def _recognize_group(self, paths: Sequence[Path | str]) -> list[Reading | BadFile]:
        """A group that fails is halved until the file at fault stands alone."""
        try:
            crops = [_read_crop(path, MAX_CROP_BYTES // len(paths)) for path in paths]
            return list(self.cell().call("recognize", list[Reading], crops=crops))
        except BadFile as error:
            if len(paths) == 1:
                return [error]
        half = len(paths) // 2
        return self._recognize_group(paths[:half]) + self._recognize_group(paths[half:])


def _read_crop(path: Path | str, max_bytes: int) -> bytes:
    with open_file(path) as file:
        if os.fstat(file.fileno()).st_size > max_bytes:
            raise BadFile(f"A crop may be up to {MAX_CROP_BYTES // 2**20} MB.")
        return file.read()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
