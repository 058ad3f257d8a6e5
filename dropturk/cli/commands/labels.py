from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import msgspec
from django.core.files import File

from dropturk.base.errors import Refused
from dropturk.datasets.sources import label_files_at
from dropturk.label_import.terms import Options, Report, Use
from dropturk.ops.startup import start_django


@click.command()
@click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option("--dataset", "name", metavar="NAME", required=True, help="It holds their images.")
@click.option("--use", type=click.Choice(Use.values), default=Use.LABELS.value, show_default=True)
@click.option("--model-name", default="", help="What made these suggestions or predictions.")
@click.option("--replace", is_flag=True, help="Overrule labels that are already there.")
@click.option(
    "--whole-pages/--partial-pages",
    default=True,
    show_default=True,
    help="Whether a page's file has a box for every word.",
)
@click.option("--empty-is-blank", is_flag=True, help="Empty text means a blank crop.")
@click.option("--preview", is_flag=True, help="Only say what would change.")
@click.option("--skip-problems", is_flag=True, help="Import the rest if some cannot go in.")
def labels(
    paths: tuple[Path, ...], name: str, preview: bool, skip_problems: bool, **options: Any
) -> None:
    """Import label files, zips or folders of them into a data set.

    Prints what changes, and each file or row that cannot go in. With any, nothing is written.
    """
    sources = [label_files_at(path) for path in paths]
    start_django()
    from dropturk.accounts.models import User
    from dropturk.datasets.importing import dataset_named
    from dropturk.datasets.stored_work import finish_here
    from dropturk.label_import import actions

    operator, dataset = User.objects.operator(), dataset_named(name)
    with ExitStack() as stack:
        files = [File(stack.enter_context(source.open()), source.name) for source in sources]
        upload = actions.start_import(operator, dataset, files, msgspec.convert(options, Options))
    report = actions.report_of(operator, finish_here(upload, actions.run))
    is_refused = bool(report.problem_count) and not skip_problems
    if preview or is_refused:
        actions.discard_import(operator, upload)
    else:
        actions.confirm_import(operator, upload)
        report = actions.report_of(operator, finish_here(upload, actions.run))
    show(report)
    if report.kept and not options["replace"]:
        click.echo(
            "To take the files' text where it differs from a label, add --replace.", err=True
        )
    if is_refused:
        raise Refused(f"{report.problems[0]} Nothing was written; --skip-problems takes the rest.")


def show(report: Report) -> None:
    for problem in report.problems:
        click.echo(f"Problem\t{problem}")
    if unlisted := report.problem_count - len(report.problems):
        click.echo(f"More problems\t{unlisted}")
    for outcome, count in report.rows:
        click.echo(f"{outcome}\t{count}")
