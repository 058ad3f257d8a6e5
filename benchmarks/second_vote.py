"""Whether a second model's vote saves answers, through the real job code.

    python -m benchmarks.second_vote [PAGES] [--first native] [--second ppocr] [--seeds N]

PAGES is a folder of pages with labelled word boxes; without it, pages are generated. Both
engines read the words, and ten simulated workers label them.
"""

import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import click

from benchmarks.labelling.words import Sample, read_words
from dropturk.ops.startup import start_django
from ocr_bridge import pipeline

if TYPE_CHECKING:
    from benchmarks.labelling.jobs import Trial

GOLD_SHARE = 0.01
# The scheduler measures the second model twice a minute. Here that is once in so many answers.
MEASURE_EVERY = 500


def label_most(trial: "Trial", readings: Sequence[Any]) -> None:
    """Without readings, the second model has nothing to say."""
    from dropturk.demo.simulation import simulate
    from dropturk.predictions import actions, prereading, reading
    from dropturk.predictions.models import Prediction, Prereading

    job = trial.job
    model = actions.imported_model(job.owner, "Second")
    reading.save_predictions(
        Prediction(crop_id=crop, model=model, text=each.text, confidence=each.confidence)
        for crop, each in zip(trial.truth, readings, strict=False)
    )
    plan = Prereading.objects.create(dataset=job.dataset, owner=job.owner, second=model)
    while job.progress.open > MEASURE_EVERY:
        prereading.measure_second(plan)
        simulate(job, trial.workers, trial.truth, rng=trial.rng, until=MEASURE_EVERY)
        job.progress.refresh_from_db()


def costs(samples: list[Sample], second: Sequence[Any], seeds: int) -> dict[str, float]:
    from benchmarks.labelling import jobs  # Its models need Django set up.

    runs = []
    for seed in range(seeds):
        trial = jobs.prepare(samples, seed, known=round(GOLD_SHARE * len(samples)))
        label_most(trial, second)
        runs.append(jobs.label_all(trial))
    return {key: round(fmean(run[key] for run in runs), 3) for key in runs[0]}


@click.command(help=__doc__)
@click.argument("pages", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--first", default="native", show_default=True, help="The engine that pre-reads.")
@click.option("--second", default="ppocr", show_default=True, help="The one that votes second.")
@click.option("--seeds", default=1, show_default=True, help="How many jobs to take the mean of.")
def main(pages: Path | None, first: str, second: str, seeds: int) -> None:
    words = read_words(pages)
    images = [word.image for word in words]
    read = {engine: pipeline.Reader(engine).recognize(images) for engine in (first, second)}
    result: dict[str, Any] = {"words": len(words)}
    for engine, readings in read.items():
        right = 100 * fmean(a.text == b.truth for a, b in zip(readings, words, strict=True))
        click.echo(f"{engine} reads {right:.2f}% of {len(words):,} words right.")
        result[engine] = round(right, 2)
    samples = [
        word._replace(reading=reading.text, confidence=reading.confidence)
        for word, reading in zip(words, read[first], strict=True)
    ]
    click.echo(f"{'':<12}{'right, %':>14}{'estimated, %':>14}{'answers/word':>14}")
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("DROPTURK_")]:
            del os.environ[name]
        os.environ |= {"DROPTURK_HOME": home, "DJANGO_SETTINGS_MODULE": "dropturk.config.settings"}
        start_django()
        for name, readings in {"one_model": [], "two_models": read[second]}.items():
            result[name] = figures = costs(samples, readings, seeds)
            cells = (figures[key] for key in ("accuracy", "estimated_accuracy", "answers_per_word"))
            click.echo(f"{name:<12}" + "".join(f"{cell:>14.2f}" for cell in cells))
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()
