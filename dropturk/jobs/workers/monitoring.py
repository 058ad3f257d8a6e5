"""What a worker's latest answers say of them. Nothing here writes to the database."""

from itertools import takewhile

from rapidfuzz.distance import Levenshtein

from dropturk.accounts.models import User
from dropturk.datasets.models import Flag
from dropturk.jobs import queries
from dropturk.jobs.models import Alert, Job, JobTotals, WorkerRecord
from dropturk.quality.tallies import MODEL_PROVEN, Tally
from dropturk.quality.workers import WINDOW, Observation, concern, is_rushed, is_unlike

# With fewer answers checked, each change in a worker's accuracy would show which task was gold.
FEWEST_FOR_ACCURACY = 10


def shown_accuracy(checked: Tally) -> float | None:
    """A worker's own view of their accuracy: current, but only to the whole per cent."""
    return round(checked.share or 0, 2) if checked.judged >= FEWEST_FOR_ACCURACY else None


def own_figures(worker: User, job: Job) -> tuple[int, float | None]:
    """The count and accuracy that a worker is shown."""
    (record,) = queries.worker_records(job.pk, [worker.pk]) or [WorkerRecord()]
    return record.answers, shown_accuracy(record.tally)


def observe(record: WorkerRecord, totals: JobTotals) -> list[Observation]:
    """Their latest counted answers, newest first."""
    rows = queries.latest_answers(record.worker_id, record.job_id, record.excused_to, most=WINDOW)
    model = Tally(*map(sum, zip(*totals.bands.values(), strict=True)))
    trusts_model = model.right >= max(MODEL_PROVEN, 0.6 * model.judged)
    return [_observation(queries.LatestAnswer(*row), trusts_model) for row in rows]


def _observation(answer: queries.LatestAnswer, trusts_model: bool) -> Observation:
    text, credit = answer.text, answer.credit
    # Until another person has spoken, text nothing like a sure reading is taken to be wrong.
    is_wild = trusts_model and is_unlike(text, answer.model_reading, answer.model_confidence)
    is_confirmed = credit is not None and credit > 0.97
    # A long run of foreign or misoriented words is ordinary, until someone else reads them.
    is_excused = credit is None and answer.flag in (Flag.NON_ENGLISH, Flag.MISORIENTED)
    typed = Levenshtein.distance(answer.suggestion, text) if text else 0
    return Observation(
        credit=0.0 if is_wild and not is_confirmed else credit,
        gave_up=bool(answer.flag) and not is_excused,
        planted=text == answer.suggestion if answer.is_planted else None,
        rushed=not answer.revision and is_rushed(answer.milliseconds, typed),
    )


def recent_accuracy(latest: list[Observation]) -> float | None:
    checked = [answer.credit for answer in latest if answer.credit is not None]
    return Tally(sum(checked), len(checked)).share


def recent_failures(latest: list[Observation]) -> int:
    """A score that decides how much a worker is tested.

    It counts wrong answers beyond the quarter that an honest worker might get wrong, and planted
    mistakes that they accepted. Those accepted since they last caught one count three times.
    """
    checked = [answer.credit for answer in latest if answer.credit is not None]
    wrong = sum(credit < 0.5 for credit in checked)
    accepted = [answer.planted for answer in latest if answer.planted is not None]
    in_a_row = sum(takewhile(bool, accepted))
    return max(0, wrong - len(checked) // 4) + sum(accepted) + 2 * in_a_row


def cause_for_pause(
    latest: list[Observation], record: WorkerRecord, totals: JobTotals
) -> Alert.Kind | None:
    peers = Tally(totals.right - record.right, totals.judged - record.judged)
    found = concern(latest, peers.estimate(prior=0.9, weight=20))
    return Alert.Kind(found) if found else None
