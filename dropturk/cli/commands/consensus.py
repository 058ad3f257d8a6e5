"""`dropturk consensus`: one label for each task in any table of answers."""

import csv
import io
from pathlib import Path

import click

from dropturk.quality import consensus as voting
from ocr_bridge.errors import BadFile
from ocr_bridge.formats import table

# Other headings each column goes by, best first. The starred ones are MTurk's and Toloka's.
HEADINGS = {
    "task": ["task_id", "HITId", "item", "question", "image", "file", "INPUT:*"],
    "worker": ["worker_id", "annotator", "performer", "user", "ASSIGNMENT:worker_id"],
    "text": [
        "answer",
        "transcription",
        "label",
        "Answer.text",
        "Answer.transcri*",
        "Answer.*",
        "OUTPUT:*",
    ],
}


@click.command()
@click.argument("answers", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--task", metavar="COLUMN", help="The column that names the task.")
@click.option("--worker", metavar="COLUMN", help="The column that names the worker.")
@click.option("--text", metavar="COLUMN", help="The column that holds the answer.")
@click.option("--flag", metavar="COLUMN", help="A column of flags, such as “unreadable”.")
def consensus(answers: Path, **chosen: str | None) -> None:
    """Merge the answers to each task into one label.

    ANSWERS is a CSV, TSV or xlsx table with task, worker and text columns, or an MTurk batch
    result, whose rejected assignments are left out. Prints a TSV of task, text and confidence,
    and of flag when the table has flags.
    """
    try:
        rows = _read(answers, chosen)
    except BadFile as error:
        raise click.ClickException(str(error)) from error
    width = 4 if any(row.flag for row in rows) else 3
    writer = csv.writer(out := io.StringIO(), delimiter="\t", lineterminator="\n")
    writer.writerow(["task", "text", "confidence", "flag"][:width])
    for task, label in voting.consensus(rows).items():
        writer.writerow([task, label.text, f"{label.confidence:.4f}", label.flag][:width])
    click.echo(out.getvalue().encode(), nl=False)  # UTF-8, whatever the locale.


def _read(path: Path, chosen: dict[str, str | None]) -> list[voting.Answer]:
    task, worker, text, flag = (chosen[name] or name for name in voting.Answer._fields)
    columns = {chosen[name] or name: [] if chosen[name] else HEADINGS[name] for name in HEADINGS}
    optional: dict[str, list[str]] = {"AssignmentStatus": []}
    (columns if chosen["flag"] else optional)[flag] = []
    answers = []
    for row in table.read(path, columns, optional=optional):
        if not (row[task] and row[worker]):
            raise BadFile(f"{path.name}, {row.place}: the task or the worker is missing.")
        if row["AssignmentStatus"].lower() != "rejected":
            answers.append(voting.Answer(row[task], row[worker], row[text], row[flag]))
    if not any(answer.text or answer.flag for answer in answers):
        raise BadFile(f"{path.name} has no answers in its “{text}” column.")
    return answers
