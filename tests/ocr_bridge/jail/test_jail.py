import multiprocessing
import os
import signal
import socket
import time

import pytest

from ocr_bridge import jail
from ocr_bridge.errors import BadFile, OcrError
from ocr_bridge.jail import Jail, Policy, walls

PROBE = "tests.ocr_bridge.jail.probe:Probe"
SMALL = Policy(memory_bytes=2**28, reply_bytes=2**20, file_bytes=2**10)
walled = pytest.mark.skipif(bool(jail.missing()), reason=f"this machine lacks {jail.missing()}")


@pytest.fixture(scope="module")
def prison():
    prison = Jail(PROBE, SMALL)
    yield prison
    prison.close()


def call(prison, method, returns=object, **arguments):
    with prison.cell() as cell:
        return cell.call(method, returns, **arguments)


def ends_soon(pid):
    for _ in range(500):
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return True
        time.sleep(0.01)
    return False


@walled
@pytest.mark.privacy
@pytest.mark.parametrize("action", ["read", "write", "truncate", "delete", "chmod", "list"])
def test_a_child_cannot_touch_a_planted_file(prison, tmp_path, action):
    planted = tmp_path / "secret"
    planted.write_text("payroll")
    target = tmp_path if action == "list" else planted
    assert call(prison, "attempt", action=action, target=str(target)) == "refused"
    assert planted.read_text() == "payroll"


@walled
@pytest.mark.privacy
def test_a_child_reads_the_library_but_not_the_checkout_around_it(prison):
    assert call(prison, "attempt", action="read", target=jail.__file__) == "allowed"
    assert call(prison, "attempt", action="read", target=__file__) == "refused"


@walled
@pytest.mark.privacy
def test_a_child_cannot_reach_a_listener(prison, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("jail") / "s")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(path, family=socket.AF_UNIX) as unix,
    ):
        assert call(prison, "attempt", action="tcp", target=tcp.getsockname()[1]) == "refused"
        assert call(prison, "attempt", action="unix", target=path) == "refused"
        for listener in tcp, unix:
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listener.accept()


@walled
@pytest.mark.parametrize("action", ["signal", "run", "fork", "lift"])
def test_a_child_cannot_signal_start_processes_or_lift_its_limits(prison, action):
    assert call(prison, "attempt", action=action, target=os.getpid()) == "refused"


@pytest.mark.privacy
def test_a_child_inherits_no_secret_descriptor_or_module(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "secret")
    prison = Jail(PROBE)
    with prison.cell() as neighbour:
        neighbour.call("pids", object)
        environment, descriptors, modules = call(prison, "inheritance")
    assert "secret" not in environment.values()
    assert len(descriptors) == 1
    assert "django" not in modules


@pytest.mark.privacy
def test_children_share_one_load_and_nothing_after_it(prison):
    (loaded, first), (loaded_again, second) = call(prison, "pids"), call(prison, "pids")
    assert loaded == loaded_again != first != second
    call(prison, "note", text="mine")
    assert call(prison, "note", text="yours") == ["yours"]


def test_a_lent_file_is_written_up_to_the_limit(prison, tmp_path):
    def copy(size):
        (tmp_path / "in").write_bytes(bytes(size))
        with (tmp_path / "in").open("rb") as source, (tmp_path / "out").open("wb") as out:
            call(prison, "copy", source=source, out=out)
        return (tmp_path / "out").stat().st_size

    assert copy(1000) == 1000
    with pytest.raises(BadFile):
        copy(2000)


@pytest.mark.parametrize(
    ("how", "reason"),
    [
        ("crash", "crashed the reader"),
        pytest.param("hog", "more memory than the limit", marks=walled),
        ("flood", "more output than the limit"),
        ("raise", "could not be read"),
        ("pickle", "crashed the reader"),
    ],
)
def test_a_failure_costs_one_call(prison, how, reason):
    with pytest.raises(BadFile, match=reason):
        call(prison, "misbehave", int, how=how)
    assert call(prison, "note", text="next") == ["next"]


def test_a_child_that_takes_too_long_is_killed():
    prison = Jail(PROBE, Policy(reply_seconds=1))
    with prison.cell() as cell:
        _, child = cell.call("pids", tuple[int, int])
        with pytest.raises(BadFile, match="longer than the limit of 1 second"):
            cell.call("misbehave", int, how="hang")
        assert ends_soon(child)


def test_closing_the_jail_ends_its_processes():
    prison = Jail(PROBE)
    with prison.cell() as cell:
        pids = cell.call("pids", list[int])
        prison.close()
        assert all(map(ends_soon, pids))
    with pytest.raises(OcrError, match="closed"):
        prison.cell()


def test_a_killed_server_is_started_again():
    prison = Jail(PROBE)
    server, _ = call(prison, "pids")
    os.kill(server, signal.SIGKILL)
    os.waitid(os.P_PID, server, os.WEXITED | os.WNOWAIT)
    assert call(prison, "pids")[0] != server


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_daemonic_worker_can_use_its_own_jail_and_its_parents(prison):
    def work():
        assert call(Jail(PROBE), "note", text="a") == call(prison, "note", text="a")

    worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    worker.start()
    worker.join()
    assert worker.exitcode == 0
    assert call(prison, "note", text="b") == ["b"]


def test_a_service_that_cannot_load_says_why():
    with pytest.raises(OcrError, match=r"did not start: .*nowhere"):
        Jail("nowhere:Service")


def test_what_a_machine_lacks_is_named(monkeypatch):
    monkeypatch.setattr(walls, "_has_landlock", lambda: False)
    monkeypatch.setattr(walls, "_has_seccomp", lambda: False)
    assert "Landlock" in walls.missing.__wrapped__()
    assert "seccomp" in walls.missing.__wrapped__()
