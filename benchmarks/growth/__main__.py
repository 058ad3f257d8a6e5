"""The time of each feature at a usual size and at ten times that.

    python -m benchmarks.growth PAGES [--postgresql] [--only GROUP]

PAGES is a folder of at least 20 labelled pages.
"""

import json
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from benchmarks.growth.home import start_in
from tests.ops.services import postgresql

ROW = "{:<44}{:<9}{:<7}{:>8}{:>8}{:>7}{:>9}{:>9}{:>14}"


@click.command(help=__doc__)
@click.argument("pages", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--postgresql", "on_postgresql", is_flag=True, help="Start one, in place of SQLite.")
@click.option("--only", multiple=True, help="Run the groups whose name has this in it.")
def main(pages: Path, on_postgresql: bool, only: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as services:
        env = services.enter_context(postgresql()) if on_postgresql else {}
        start_in(Path(scratch, "home"), env.get("DROPTURK_DATABASE_URL"))
        from benchmarks.growth.features import GROUPS
        from benchmarks.growth.stage import Material, Stage

        material = Material(pages)
        groups = [g for g in GROUPS if not only or any(text in g.__name__ for text in only)]
        usual, large = (Stage(material, Path(scratch), size).run(groups) for size in (1, 10))
    headings = "Through", "Work", "1x ms", "10x ms", "Ratio", "1x CPU", "10x CPU", "Queries"
    click.echo(ROW.format("", *headings))
    result = {}
    for feature, small in usual.items():
        big = large[feature]
        times = f"{small.ms:,.0f}", f"{big.ms:,.0f}", f"{big.ms / small.ms:.1f}"
        cpu = f"{small.cpu_ms:,.0f}", f"{big.cpu_ms:,.0f}"
        work = "grows" if feature.grows else "same"
        queries = f"{small.queries}, {big.queries}"
        click.echo(ROW.format(feature.name, feature.through, work, *times, *cpu, queries))
        result[f"{feature.name} ({feature.through})"] = [round(small.ms), round(big.ms)]
    click.echo(json.dumps({"ms": result}))


if __name__ == "__main__":
    main()
