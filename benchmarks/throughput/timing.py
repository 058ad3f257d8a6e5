import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from benchmarks.load.installation import cpu_seconds

ANNOTATORS = 8
REQUESTS = 31

Figures = dict[str, float]
# One turn of one annotator. It says how many answers the server acknowledged.
Turn = Callable[[], int]


def flat_out(name: str, turns: Sequence[Turn], seconds: float, *servers: int) -> Figures:
    """Everyone takes turns without a pause. CPU time is that of `servers` and their children."""

    def keep_going(turn: Turn) -> None:
        while time.perf_counter() < began + seconds:
            sent.append(turn())

    sent: list[int] = []
    with ThreadPoolExecutor(len(turns)) as people:
        list(people.map(lambda turn: (turn(), turn()), turns))
        began, cpu, own_cpu = time.perf_counter(), cpu_seconds(*servers), time.process_time()
        list(people.map(keep_going, turns))
    answers = sum(sent)
    return {
        f"{name}_a_turn": answers / len(sent),
        f"{name}_per_s": answers / (time.perf_counter() - began),
        f"{name}_cpu_ms": 1000 * (cpu_seconds(*servers) - cpu) / answers,
        f"{name}_client_cpu_ms": 1000 * (time.process_time() - own_cpu) / answers,
    }


def milliseconds(request: Callable[[], object]) -> float:
    began = time.perf_counter()
    request()
    return 1000 * (time.perf_counter() - began)


def median_milliseconds(request: Callable[[], object]) -> float:
    return statistics.median(milliseconds(request) for _ in range(REQUESTS))
