"""Group commit: threads that would queue for the same database lock share one transaction."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")
# Returns the items to write. Calling it only once the lock is held lets more of them gather.
Gather = Callable[[], list[Item]]


@dataclass(eq=False)
class Entry(Generic[Item]):
    key: Hashable
    item: Item
    was_tried: bool = False
    is_committed: bool = False


class GroupCommit(Generic[Item]):
    """For each key one thread at a time leads, and writes for all the threads that are waiting.

    Nobody waits in order to fill a group, so a thread that is alone writes at once.
    """

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._waiting: list[Entry[Item]] = []
        self._keys_in_use: set[Hashable] = set()

    def run(self, key: Hashable, item: Item, commit: Callable[[Gather[Item]], None]) -> None:
        """Return once `item` is committed, by this thread's `commit` or by another's.

        When a group fails, each thread tries its own item alone, so that a bad item fails only the
        thread that brought it. An item must therefore be safe to write twice.
        """
        entry = Entry(key, item)
        if self._wait_for_turn(entry):
            self._lead(entry, commit)
        if not entry.is_committed:
            commit(lambda: [item])

    def _wait_for_turn(self, entry: Entry[Item]) -> bool:
        """True if this thread is to lead, and False if another thread has tried its item."""
        with self._condition:
            self._waiting.append(entry)
            self._condition.wait_for(lambda: entry.was_tried or entry.key not in self._keys_in_use)
            if not entry.was_tried:
                self._waiting.remove(entry)
                self._keys_in_use.add(entry.key)
            return not entry.was_tried

    def _lead(self, own: Entry[Item], commit: Callable[[Gather[Item]], None]) -> None:
        group = [own]

        def gather() -> list[Item]:
            with self._condition:
                group.extend(entry for entry in self._waiting if entry.key == own.key)
                self._waiting = [entry for entry in self._waiting if entry.key != own.key]
            return [entry.item for entry in group]

        try:
            commit(gather)
            for entry in group:
                entry.is_committed = True
        except Exception:
            if group == [own]:
                raise
        finally:
            with self._condition:
                for entry in group:
                    entry.was_tried = True
                self._keys_in_use.remove(own.key)
                self._condition.notify_all()
