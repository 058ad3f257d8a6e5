"""What accurate labels cost, and how soon a bad worker is caught, through the real job code.

    python -m benchmarks.labelling [DATA] [--all] [--sharing] [--retrain STEPS] [--seeds N]

DATA is a folder of labelled crops, or of pages with labelled word boxes; without it, pages are
generated. The bundled model reads the words, and ten simulated workers label them in a database of
its own.
"""

import json
import os
import tempfile
from pathlib import Path
from statistics import fmean, median
from typing import Any

import click

from benchmarks.labelling.words import Sample, read_words
from dropturk.ops.startup import start_django

GOLD_SHARE = 0.01
SHARED = 0.3
OTHER_JOBS: dict[str, dict[str, Any]] = {
    "no_gold": {"known": 0},
    "no_test_samples": {"test_share": 0},
    "suggestions_shown": {"suggests": True},
    "target_99.7": {"target": 0.997},
    "model_may_pass": {"lets_model_pass": True, "target": 0.98},
}
SHARES_OF_MISTAKES = {f"shared_{n}": {"shared": n / 100} for n in (0, 15, 45, 60)}
COLUMNS = {
    "accuracy": "right, %",
    "estimated_accuracy": "estimated, %",
    "answers_per_word": "answers/word",
    "learnt_share": "shared, %",
}


def costs(samples: list[Sample], others: dict[str, dict[str, Any]], runs: int) -> dict[str, Any]:
    """Each figure is the mean of `runs` jobs."""
    from benchmarks.labelling import jobs, majority, retraining  # They need Django set up.

    def show(name: str, each_run: list[dict[str, float]]) -> dict[str, float]:
        figures = {key: round(fmean(run[key] for run in each_run), 3) for key in each_run[0]}
        cells = (f"{figures[key]:>14.2f}" if key in figures else " " * 14 for key in COLUMNS)
        click.echo(f"{name:<24}{''.join(cells)}")
        return figures

    def label(seed: int, steps: int = 0, **settings: Any) -> dict[str, float]:
        usual: dict[str, Any] = {"known": round(GOLD_SHARE * len(samples)), "shared": SHARED}
        trial = jobs.prepare(samples, seed, **usual | settings)
        retrained = retraining.label_some_and_retrain(trial, steps) if steps else {}
        return jobs.label_all(trial) | retrained

    click.echo(" " * 24 + "".join(f"{heading:>14}" for heading in COLUMNS.values()))
    recipes = [majority.majorities(samples, seed, SHARED) for seed in range(runs)]
    result = {name: show(name, [run[name] for run in recipes]) for name in recipes[0]}
    each_job: dict[str, dict[str, Any]] = {"as_needed": {}, **others}
    for name, settings in each_job.items():
        result[name] = show(name, [label(seed, **settings) for seed in range(runs)])
    return result.pop("as_needed") | result


def pauses(samples: list[Sample], seeds: int) -> dict[str, Any]:
    from benchmarks.labelling import jobs

    click.echo(f"\n{'answers until paused':<28}{'median':>8}{'most':>8}{'missed':>8}")
    result: dict[str, Any] = {}
    wronged = []
    for misdeed in jobs.MISDEEDS:
        for name, known in (misdeed, 50), (f"{misdeed}_no_gold", 0):
            trials = [jobs.catch(samples, seed, misdeed, known) for seed in range(seeds)]
            caught = [answers for answers, _ in trials if answers] or [0]
            missed = sum(answers is None for answers, _ in trials)
            wronged += [careful / 5 for _, careful in trials]
            click.echo(f"{name:<28}{median(caught):>8.0f}{max(caught):>8}{missed:>8}")
            result[name] = {"median": median(caught), "most": max(caught), "missed": missed}
    click.echo(f"Careful workers paused: {fmean(wronged):.2%} of {5 * len(wronged)}")
    return {"answers_until_paused": result, "careful_paused": 100 * fmean(wronged)}


@click.command(help=__doc__)
@click.argument("data", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--model",
    "reader",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Reads the words in place of the bundled model.",
)
@click.option("--all", "with_others", is_flag=True, help="Also run jobs with other settings.")
@click.option("--sharing", is_flag=True, help="Also have workers share 0 to 60% of their mistakes.")
@click.option("--retrain", "steps", default=0, help="Also retrain during a job, for so many steps.")
@click.option("--runs", default=1, type=click.IntRange(1), help="Take the mean of so many jobs.")
@click.option(
    "--seeds", default=0, help="Also run this many short jobs for each kind of bad worker."
)
def main(
    data: Path | None,
    reader: Path | None,
    with_others: bool,
    sharing: bool,
    steps: int,
    runs: int,
    seeds: int,
) -> None:
    if reader and steps:
        raise click.UsageError("--retrain starts from the bundled model, so leave out --model.")
    others = (OTHER_JOBS if with_others else {}) | (SHARES_OF_MISTAKES if sharing else {})
    others |= {"retrained": {"steps": steps}} if steps else {}
    samples = read_words(data, reader)
    model = 100 * fmean(sample.reading == sample.truth for sample in samples)
    source = data.name if data else "generated pages"
    click.echo(f"{len(samples):,} words from {source}. The model reads {model:.2f}% of them right.")
    result = {"source": source, "words": len(samples), "model_accuracy": round(model, 2)}
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("DROPTURK_")]:
            del os.environ[name]
        os.environ |= {"DROPTURK_HOME": home, "DJANGO_SETTINGS_MODULE": "dropturk.config.settings"}
        start_django()
        result |= costs(samples, others, runs)
        if seeds:
            result |= pauses(samples, seeds)
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()
