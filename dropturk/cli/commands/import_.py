from pathlib import Path
from typing import TYPE_CHECKING

import click
from tqdm import tqdm

from dropturk.base.errors import Refused
from dropturk.base.text import file_name
from dropturk.datasets.file_types import is_zip
from dropturk.datasets.sources import Source, sources_at, zipped
from dropturk.ops.scratch import scratch_folder
from dropturk.ops.startup import start_django

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from dropturk.datasets.models import Document


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--dataset", "name", metavar="NAME", required=True, help="Made if it is new.")
@click.option(
    "--privacy",
    type=click.Choice(["public", "internal", "confidential"], case_sensitive=False),
    help="The class of a new data set.  [default: confidential]",
)
@click.option(
    "--unit",
    type=click.Choice(["words", "lines"], case_sensitive=False),
    help="What a new data set's pages are cut into.  [default: words]",
)
@click.option("--crops", "kind", flag_value="crops", help="The images are ready-cut words.")
@click.option(
    "--grouped-crops", "kind", flag_value="grouped", help="The same, a folder for each writer."
)
@click.option("--owner", "email", metavar="EMAIL", help="Who counts as the uploader.")
def import_(
    paths: tuple[str, ...],
    name: str,
    privacy: str | None,
    unit: str | None,
    kind: str | None,
    email: str | None,
) -> None:
    """Import images, PDFs, InkML, zips, folders or s3:// prefixes, and cut them into words.

    Prints a line for each file: its name, the result and its number of words or lines.
    Run it again to continue after an interruption; nothing is imported twice.
    """
    sources = [source for path in paths for source in usable_sources(path, as_crops=bool(kind))]
    if not sources:
        raise Refused("There is no image, PDF or zip to import.")
    start_django()
    from django.core.files import File
    from django.db.models import Max, Q

    from dropturk.accounts.models import User
    from dropturk.datasets.actions import add_document
    from dropturk.datasets.importing import (
        adopt,
        cut_here,
        dataset_for_import,
        owner_of_import,
        why_unseen,
    )

    operator, owner = User.objects.operator(), owner_of_import(email)
    dataset = dataset_for_import(name, privacy, unit, owner)
    newest = dataset.documents.aggregate(pk=Max("pk", default=0))["pk"]
    repeated, zips, failures = [], [], []
    for source in tqdm(sources, "Storing", unit="file", disable=None, leave=False):
        try:
            with source.open() as content:
                file = File(content, source.name)
                document, is_new = add_document(operator, dataset, file, kind or "pages", owner)
        except (Refused, OSError) as reason:
            failures.append(f"{source.name}: {reason}")
            continue
        if is_zip(source.name):
            zips.append(document.pk)
        if document.pk <= newest:
            repeated.append(document.pk)
        elif not is_new:
            click.echo(f"{file_name(source.name)}\tskipped\t0\tIt is the same as {document}.")

    if email:
        adopt(dataset, repeated, owner)
    with scratch_folder(), tqdm(desc="Cutting", unit="file", disable=None, leave=False) as bar:
        for left in cut_here(dataset.documents.all()):
            bar.total = bar.n + 1 + left
            bar.update()
    given = dataset.documents.filter(Q(pk__gt=newest) | Q(pk__in=repeated))
    failures += report(given | dataset.documents.current().brought_by(zips), newest)
    if warning := why_unseen(dataset, owner):
        click.echo(warning, err=True)
    if failures:
        others = f" {len(failures) - 1} more failed." if len(failures) > 1 else ""
        raise Refused(f"{failures[0]}{others}")


def usable_sources(path: str, *, as_crops: bool) -> list[Source]:
    sources = sources_at(path)
    for source in sources:
        if source.skipped:
            click.echo(f"{file_name(source.name)}\tskipped\t0\t{source.skipped}")
    usable = [source for source in sources if not source.skipped]
    if as_crops and usable and not (len(usable) == 1 and is_zip(usable[0].name)):
        return [zipped(Path(path).absolute().name, usable)]
    return usable


def report(documents: "QuerySet[Document]", newest_before: int) -> list[str]:
    """Print each file's result, and return the failures."""
    from django.db.models import Count, Q

    failures = []
    for document in (
        documents.annotate(words=Count("crops", filter=Q(crops__is_retired=False)))
        .order_by("pk")
        .iterator()
    ):
        message = " ".join(document.message.splitlines())
        if document.status == "failed":
            result = "failed"
            failures.append(f"{document}: {message}")
        else:
            result = "imported" if document.pk > newest_before else "present"
        click.echo(f"{document}\t{result}\t{document.words}\t{message}".rstrip())
    return failures
