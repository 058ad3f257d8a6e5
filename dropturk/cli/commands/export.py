import shutil
from datetime import datetime
from pathlib import Path

import click
from tqdm import tqdm

from dropturk.base.errors import Refused
from dropturk.ops.startup import start_django
from ocr_bridge.formats import archive
from ocr_bridge.formats.own_files import is_export
from ocr_bridge.formats.writers import FORMATS, Format

DAY = click.DateTime(["%Y-%m-%d"])
FILE_SUFFIXES = (".csv", ".json", ".jsonl", ".parquet", ".tsv", ".txt", ".xlsx", ".xml")
EPILOG = "\b\nFormats:\n" + "\n".join(f"  {key:<14}{each.summary}" for key, each in FORMATS.items())


@click.command(epilog=EPILOG)
@click.argument("dataset")
@click.option(
    "--format",
    "key",
    type=click.Choice(FORMATS, case_sensitive=False),
    required=True,
    metavar="FORMAT",
    help="See below.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    required=True,
    help="A new folder, a .zip, or a .jsonl, .csv or .tsv file for the labels alone.",
)
@click.option("--overwrite", is_flag=True, help="Even if that file is not an earlier export.")
@click.option("--name", default="", help="What the snapshot is called on the Exports page.")
@click.option("--min-confidence", type=float, default=0, help="From 0 to 1.")
@click.option(
    "--origin",
    "origins",
    multiple=True,
    help="Keep only these: blind, suggested, reviewed, imported, model.",
)
@click.option(
    "--flag", "flags", multiple=True, help="Also keep words flagged so: unreadable, non_english..."
)
@click.option("--since", type=DAY, help="The first day of labelling.")
@click.option("--until", type=DAY, help="The last day of labelling.")
@click.option("--no-images", is_flag=True, help="Leave the crops out of jsonl, csv or parquet.")
@click.option("--complete-only", is_flag=True, help="Leave out partly labelled pages.")
def export(
    dataset: str,
    key: str,
    out: Path,
    overwrite: bool,
    name: str,
    min_confidence: float,
    origins: tuple[str, ...],
    flags: tuple[str, ...],
    since: datetime | None,
    until: datetime | None,
    no_images: bool,
    complete_only: bool,
) -> None:
    """Take a snapshot of a data set's labels and write it out."""
    layout = FORMATS[key]
    labels_alone = _check_target(out, layout)
    if not overwrite:
        _check_replaceable(out)
    start_django()
    from dropturk.accounts.models import User
    from dropturk.datasets.importing import dataset_named
    from dropturk.exports import actions, card
    from dropturk.exports.filters import Filters

    source = dataset_named(dataset)
    filters = Filters(
        min_confidence=min_confidence,
        origins=origins or Filters().origins,
        flags=tuple(sorted({*Filters().flags, *flags})),
        since=since.date() if since else None,
        until=until.date() if until else None,
        images=not (no_images or labels_alone),
        partial_pages=not complete_only,
    )
    operator = User.objects.operator()
    with tqdm(disable=None, leave=False, unit="") as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        snapshot = actions.freeze(operator, [source], key, filters, name, progress)

    out.parent.mkdir(parents=True, exist_ok=True)
    if labels_alone:
        with actions.download(operator, snapshot) as zipped, out.open("wb") as file:
            file.writelines(
                next(data for name, data in archive.members(zipped) if name == layout.file)
            )
    elif out.suffix.lower() == ".zip":
        with actions.download(operator, snapshot) as zipped, out.open("wb") as file:
            shutil.copyfileobj(zipped, file)
    else:
        actions.unpack(operator, snapshot, out)
    click.echo(f"Wrote {out} ({snapshot.privacy}).")
    if answers := snapshot.card["answers"]:
        click.echo(f"Answers: {answers:,}")
    for heading, counts in card.counts_of(snapshot.card).items():
        click.echo(
            f"{heading}: " + ", ".join(f"{n:,} {what.lower()}" for what, n in counts.items())
        )


def _check_target(out: Path, layout: Format) -> bool:
    """Whether `out` asks for the one file of labels. Refuses before any work is done."""
    suffix = out.suffix.lower()
    if suffix in FILE_SUFFIXES:
        if not layout.file.endswith(suffix):
            single = f", or a {Path(layout.file).suffix} file" if layout.file else ""
            raise Refused(
                f"{layout.title} cannot go in a {suffix} file. Give a folder or a .zip{single}."
            )
        return True
    if suffix != ".zip" and out.exists() and (out.is_file() or any(out.iterdir())):
        raise Refused(f"{out} is not empty. Give a new folder, so that two snapshots never mix.")
    return False


def _check_replaceable(out: Path) -> None:
    """A script may repeat its export, but `--out labels.csv` must not destroy somebody's labels."""
    if out.is_file() and out.stat().st_size and not is_export(out):
        raise Refused(
            f"{out} exists and is not an earlier export. Give another name, or add --overwrite."
        )
