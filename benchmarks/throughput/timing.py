import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

from benchmarks.load.installation import cpu_seconds

ANNOTATORS = 8
REQUESTS = 31
# This share of the time is run first and not counted, while connections open and caches fill.
WARM_UP = 1 / 3

Figures = dict[str, float]
# One turn of one annotator. It says how many answers the server acknowledged.
Turn = Callable[[], int]


def keep_going(end: float, turn: Turn) -> list[int]:
    sent = [turn()]
    while time.perf_counter() < end:
        sent.append(turn())
    return sent


def flat_out(name: str, turns: Sequence[Turn], seconds: float, *servers: int) -> Figures:
    """Everyone takes turns without a pause. CPU time is that of `servers` and their children."""

    def run_for(duration: float) -> list[int]:
        end = time.perf_counter() + duration
        with ThreadPoolExecutor(len(turns)) as people:
            return list(chain.from_iterable(people.map(partial(keep_going, end), turns)))

    run_for(WARM_UP * seconds)
    began, cpu, own_cpu = time.perf_counter(), cpu_seconds(*servers), time.process_time()
    sent = run_for(seconds)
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
