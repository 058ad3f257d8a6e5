from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from dropturk.base.group_commit import GroupCommit
from tests.ops.services import wait_until


class Database:
    """Its lock is taken until `release`, and it refuses any group that holds "bad"."""

    def __init__(self, threads):
        self.threads, self.groups = threads, GroupCommit()
        self.is_awaited, self.is_free = Event(), Event()
        self.committed = []

    def commit(self, gather):
        self.is_awaited.set()
        self.is_free.wait()
        items = gather()
        if "bad" in items:
            raise ValueError
        self.committed.append(sorted(items))

    def send(self, item, key="job"):
        return self.threads.submit(self.groups.run, key, item, self.commit)

    def queue_up(self, leader, *followers):
        sent = {leader: self.send(leader)}
        self.is_awaited.wait()
        sent |= {item: self.send(item) for item in followers}
        wait_until(lambda: len(self.groups._waiting) == len(followers))
        return sent


@pytest.fixture
def database():
    with ThreadPoolExecutor(8) as threads:
        database = Database(threads)
        yield database
        database.is_free.set()


def test_those_who_wait_for_one_key_share_a_commit_and_return_only_after_it(database):
    sent = [*database.queue_up("a", "b", "c").values(), database.send("d", key="another job")]
    assert not any(each.done() for each in sent)
    database.is_free.set()
    assert [each.result() for each in sent] == [None] * 4
    assert sorted(database.committed) == [["a", "b", "c"], ["d"]]


@pytest.mark.parametrize("items", [("bad", "a", "b"), ("a", "bad", "b")])
def test_a_bad_item_fails_only_the_thread_that_brought_it(database, items):
    sent = database.queue_up(*items)
    database.is_free.set()
    assert [item for item, each in sent.items() if each.exception()] == ["bad"]
    assert sorted(database.committed) == [["a"], ["b"]]


def test_a_leader_that_never_gets_the_lock_leaves_the_way_free(database):
    def unreachable(gather):
        raise ConnectionError

    with pytest.raises(ConnectionError):
        database.groups.run("job", "a", unreachable)
    database.is_free.set()
    database.send("b").result()
    assert database.committed == [["b"]]


def test_each_of_many_items_is_committed_once(database):
    database.is_free.set()
    items = [str(number) for number in range(500)]
    for each in [database.send(item, key=int(item) % 2) for item in items]:
        each.result()
    assert sorted(item for group in database.committed for item in group) == sorted(items)
