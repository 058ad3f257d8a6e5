"""One label for each task of a finished table of answers."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

from dropturk.quality.sentences.drafts import Task, draft_by_vote
from dropturk.quality.sentences.editor import Editor
from dropturk.quality.sentences.habits import Usage, answer_traits
from dropturk.quality.votes import Reading, Verdict, Vote, weigh

LONGEST_PHRASE = 3  # words; a table of longer answers is merged word by word
ROUNDS = 6
PRIOR_ANSWERS = 3  # a worker is taken for an average one until they have answered about this often


class Answer(NamedTuple):
    task: str
    worker: str
    text: str
    flag: str = ""


class Label(NamedTuple):
    text: str
    flag: str
    confidence: float


Ballots = dict[str, dict[str, Reading]]  # task -> worker -> reading


def consensus(answers: Iterable[Answer], editor: Editor | None = None) -> dict[str, Label]:
    """Labels in the order their tasks first appear. A worker's last answer to a task counts."""
    ballots: Ballots = defaultdict(dict)
    for task, worker, text, flag in answers:
        ballots[task][worker] = Reading(unicodedata.normalize("NFC", " ".join(text.split())), flag)
    lengths = [len(r.text.split()) for task in ballots.values() for r in task.values() if r.text]
    if lengths and median(lengths) > LONGEST_PHRASE:
        return _of_sentences(ballots, editor or Editor.bundled())
    return {task: Label(*v.reading, v.confidence) for task, v in _of_words(ballots).items()}


def _of_words(ballots: Ballots) -> dict[str, Verdict]:
    """Weigh whole answers, and re-estimate every worker's accuracy from the result, in turns."""
    accuracy: dict[str, float] = defaultdict(lambda: 0.8)
    for _ in range(ROUNDS):
        verdicts = {
            task: weigh([Vote(reading, accuracy[worker]) for worker, reading in readings.items()])
            for task, readings in ballots.items()
        }
        earned = defaultdict(list)
        for task, readings in ballots.items():
            for worker, reading in readings.items() if len(readings) > 1 else ():
                earned[worker].append(verdicts[task].chances[reading])
        usual = (sum(map(sum, earned.values())) + 1.6) / (sum(map(len, earned.values())) + 2)
        for worker in accuracy:
            own = earned[worker]
            accuracy[worker] = (sum(own) + PRIOR_ANSWERS * usual) / (len(own) + PRIOR_ANSWERS)
    return verdicts


def _of_sentences(ballots: Ballots, editor: Editor) -> dict[str, Label]:
    """Vote first on whether there is a text at all, then merge the texts that were typed."""
    kinds = _of_words(
        {
            task: {w: Reading("text" if r.text else "", r.flag) for w, r in readings.items()}
            for task, readings in ballots.items()
        }
    )
    labels = {name: Label("", v.reading.flag, v.confidence) for name, v in kinds.items()}
    tasks = {
        name: Task([(worker, r.text) for worker, r in ballots[name].items() if r.text])
        for name, verdict in kinds.items()
        if verdict.reading.text
    }
    if not tasks:
        return labels
    draft_by_vote(every := list(tasks.values()))
    usage = Usage(every)
    traits = answer_traits(every, usage)
    for name, task in tasks.items():
        sure = editor.confidence(editor.revise(task, usage, traits[task]))
        labels[name] = Label(task.text(), labels[name].flag, min(sure, labels[name].confidence))
    return labels
