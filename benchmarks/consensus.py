"""Word error rate, calibration and time of `dropturk consensus`, beside a plain majority.

    python -m benchmarks.consensus [CROWD_FOLDER]

The folder holds NAME-answers.tsv (task, worker, text) beside NAME-truth.tsv (task, text), as
CrowdSpeech does. The bundled weights were fitted on even-numbered tasks, so `held_out` covers the
odd ones. Simulated one-word and one-line answers are always scored too, by exact match.
"""

import json
import random
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from rapidfuzz.distance import Levenshtein

from dropturk.quality.align import heaviest
from dropturk.quality.consensus import Answer, Label, consensus
from dropturk.quality.typists import TEN_TYPISTS, made_up_words, misreading
from ocr_bridge.formats import table


@dataclass
class Crowd:
    name: str
    answers: list[Answer]
    truth: dict[str, str]

    def by_task(self) -> dict[str, list[tuple[str, str]]]:
        typed = defaultdict(list)
        for answer in self.answers:
            typed[answer.task].append((answer.worker, answer.text))
        return typed

    def majority(self) -> dict[str, str]:
        return {
            task: heaviest((text, 1) for _, text in typed) for task, typed in self.by_task().items()
        }


def is_for_fitting(task: str) -> bool:
    return int(task) % 2 == 0


def scored_words(text: str) -> list[str]:
    """Normalised as in the CrowdSpeech paper."""
    return re.sub(r"[^\w' ]", "", text.lower()).split()


def read_crowds(folder: Path) -> list[Crowd]:
    crowds = []
    for path in sorted(folder.glob("*-answers.tsv")):
        name = path.name.removesuffix("-answers.tsv")
        answers = table.read(path, {"task": [], "worker": [], "text": []})
        truth = table.read(folder / f"{name}-truth.tsv", {"task": [], "text": []})
        crowds.append(
            Crowd(
                name,
                [Answer(row["task"], row["worker"], row["text"]) for row in answers],
                {row["task"]: row["text"] for row in truth},
            )
        )
    return crowds


def simulated(name: str, words: int, seed: int = 0, tasks: int = 5000) -> Crowd:
    """Three of the ten simulated typists answer each task."""
    rng = random.Random(seed)
    vocabulary = made_up_words(3000, rng)
    crowd = Crowd(name, [], {})
    for task in map(str, range(tasks)):
        line = [(word, misreading(word, rng)) for word in rng.choices(vocabulary, k=words)]
        crowd.truth[task] = " ".join(word for word, _ in line)
        for typist in rng.sample(TEN_TYPISTS, 3):
            text = " ".join(typist.types(word, tempting, rng) for word, tempting in line)
            crowd.answers.append(Answer(task, typist.name, text))
    return crowd


def calibration_error(labels: list[Label], right: list[bool]) -> float:
    """The mean gap between confidence and accuracy over ten equal bins, in points."""
    confidence = np.array([label.confidence for label in labels])
    gaps = (confidence - right)[confidence.argsort()]
    return 100 * fmean(abs(part.mean()) for part in np.array_split(gaps, 10))


def score_real(crowd: Crowd) -> dict[str, float]:
    started = time.process_time()
    labels = consensus(crowd.answers)
    seconds = time.process_time() - started

    def rate(task: str, text: str) -> float:
        truth = scored_words(crowd.truth[task])
        return 100 * Levenshtein.distance(scored_words(text), truth) / len(truth)

    rates = {task: rate(task, label.text) for task, label in labels.items()}
    held_out = [task for task in labels if not is_for_fitting(task)]
    return {
        "wer_held_out": fmean(rates[task] for task in held_out),
        "wer_all": fmean(rates.values()),
        "majority_wer_all": fmean(rate(*pair) for pair in crowd.majority().items()),
        "calibration_error": calibration_error(
            [labels[task] for task in held_out], [not rates[task] for task in held_out]
        ),
        "cpu_seconds": seconds,
    }


def score_simulated(crowd: Crowd) -> dict[str, float]:
    labels = consensus(crowd.answers)
    right = [label.text == crowd.truth[task] for task, label in labels.items()]
    majority = [text == crowd.truth[task] for task, text in crowd.majority().items()]
    return {
        "accuracy": 100 * fmean(right),
        "majority_accuracy": 100 * fmean(majority),
        "calibration_error": calibration_error(list(labels.values()), right),
    }


@click.command(help=__doc__)
@click.argument("folder", required=False, type=click.Path(exists=True, path_type=Path))
def main(folder: Path | None) -> None:
    results = {crowd.name: score_real(crowd) for crowd in (read_crowds(folder) if folder else [])}
    for crowd in simulated("simulated-words", 1), simulated("simulated-lines", 6):
        results[crowd.name] = score_simulated(crowd)
    results = {name: {k: round(v, 2) for k, v in row.items()} for name, row in results.items()}
    for name, row in results.items():
        click.echo(f"{name:<17}" + "  ".join(f"{key} {value:5.2f}" for key, value in row.items()))
    click.echo(json.dumps(results))


if __name__ == "__main__":
    main()
