"""What accurate labels cost, and how soon a bad worker is caught, through the real job code.

    python -m benchmarks.labelling [PAGES] [--all] [--seeds N]

PAGES is a folder of pages with labelled word boxes; without it, pages are generated. The bundled
model reads the words, and ten simulated workers label them in a database of its own.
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
OTHER_JOBS: dict[str, dict[str, Any]] = {
    "no_gold": {"known": 0},
    "no_test_samples": {"test_share": 0},
    "suggestions_shown": {"suggests": True},
    "model_may_pass": {"lets_model_pass": True, "target": 0.98},
}


def costs(samples: list[Sample], others: dict[str, dict[str, Any]]) -> dict[str, Any]:
    from benchmarks.labelling import jobs  # Its models need Django set up.

    def show(name: str, figures: dict[str, float]) -> dict[str, float]:
        cells = (figures.get(key) for key in ("accuracy", "estimated_accuracy", "answers_per_word"))
        click.echo(f"{name:<22}" + "".join(f"{c:>14.2f}" if c else " " * 14 for c in cells))
        return {key: round(value, 3) for key, value in figures.items()}

    def run(settings: dict[str, Any]) -> dict[str, float]:
        settings = {"known": round(GOLD_SHARE * len(samples))} | settings
        return jobs.label_all(jobs.prepare(samples, 0, **settings))

    click.echo(f"{'':<22}{'right, %':>14}{'estimated, %':>14}{'answers/word':>14}")
    majority = show("majority_of_three", jobs.majority_of_three(samples, 0))
    result: dict[str, Any] = show("as_needed", run({})) | {"majority_of_three": majority}
    return result | {name: show(name, run(settings)) for name, settings in others.items()}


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
@click.argument("pages", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--all", "with_others", is_flag=True, help="Also run jobs with other settings.")
@click.option(
    "--seeds", default=0, help="Also run this many short jobs for each kind of bad worker."
)
def main(pages: Path | None, with_others: bool, seeds: int) -> None:
    samples = read_words(pages)
    model = 100 * fmean(sample.reading == sample.truth for sample in samples)
    source = pages.name if pages else "generated pages"
    click.echo(f"{len(samples):,} words from {source}. The model reads {model:.2f}% of them right.")
    result = {"source": source, "words": len(samples), "model_accuracy": round(model, 2)}
    with tempfile.TemporaryDirectory() as home:
        for name in [name for name in os.environ if name.startswith("DROPTURK_")]:
            del os.environ[name]
        os.environ |= {"DROPTURK_HOME": home, "DJANGO_SETTINGS_MODULE": "dropturk.config.settings"}
        start_django()
        result |= costs(samples, OTHER_JOBS if with_others else {})
        if seeds:
            result |= pauses(samples, seeds)
    click.echo(json.dumps(result))


if __name__ == "__main__":
    main()
