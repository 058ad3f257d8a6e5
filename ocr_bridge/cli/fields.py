"""`fields` and `learn-fields`, and the part of `evaluate` that scores fields."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from ocr_bridge import model_folder
from ocr_bridge.cli.console import Console, complain, engine_options
from ocr_bridge.cli.reading import with_folders
from ocr_bridge.errors import BadFile, OcrError
from ocr_bridge.page import Page
from ocr_bridge.pipeline.batch import Batch

if TYPE_CHECKING:
    from ocr_bridge.fields.extractor import Extractor
    from ocr_bridge.fields.labels import LabelledDocument
    from ocr_bridge.fields.records import Record
    from ocr_bridge.fields.schema import Value


def is_field_model(folder: Path | None) -> bool:
    return folder is not None and any(folder.glob("fields.*"))


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...", callback=with_folders)
@click.option("--month-first", is_flag=True, help="Take 03/04/2026 as March 4, not 3 April.")
@click.option(
    "--min-confidence",
    "minimum",
    type=click.FloatRange(0, 1),
    default=0.5,
    metavar="P",
    help="Leave out values that are less likely than this to be right. [default: 0.5]",
)
@engine_options
def fields(
    files: list[str],
    month_first: bool,
    minimum: float,
    engine: str,
    model: Path | None,
    threads: int | None,
) -> None:
    """Find the vendor, date, total and number of receipts and invoices, or fields of your own.

    Prints a JSON line for each file. `details` has each field's page, box and confidence. With a
    model from learn-fields, `values` has each line of each value, and `record` puts them together.
    """
    from ocr_bridge.fields import extract
    from ocr_bridge.fields.records import record_of

    extractor = _learned(model)
    batch = Batch(engine, _reading_model(model), threads)
    with batch, Console(len(files), "page") as console:
        for file, pages in console.documents(batch, files):
            details = asdict(extract(pages, day_first=not month_first, minimum=minimum))
            learned = {}
            if extractor:
                values = extractor.values(pages, minimum)
                record = record_of(extractor.schema, values, day_first=not month_first)
                learned = {"values": msgspec.to_builtins(values), "record": record.plain()}
                details = {name: _likelier(name, rule, record) for name, rule in details.items()}
            usual = {name: found and found.pop("value") for name, found in details.items()}
            line = {"file": file, **usual, "details": details, **learned}
            console.print(json.dumps(line, ensure_ascii=False))


def _likelier(name: str, by_rule: dict[str, Any] | None, record: "Record") -> dict[str, Any] | None:
    """What the model found for one of the four usual fields, unless the rules are surer."""
    from ocr_bridge.fields.schema import USUAL

    field, entries = record.schema.get(name), record.entries.get(name, [])
    if field != USUAL.get(name) or len(entries) != 1 or not entries[0].value:
        return by_rule
    is_rule_surer = by_rule and by_rule["confidence"] > entries[0].confidence
    return by_rule if is_rule_surer else entries[0].as_field()


@click.command("learn-fields")
@click.argument("pages", type=click.Path(exists=True, path_type=Path))
@click.argument(
    "labels", type=click.Path(exists=True, dir_okay=False, path_type=Path), metavar="FIELDS.json"
)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A new or empty folder for the model.",
)
@click.option(
    "--schema",
    "schema_name",
    metavar="FILE",
    help="The fields' types and groups: a JSON file, receipt or invoice. [default: as labelled]",
)
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, metavar="N")
@click.option("--json", "as_json", is_flag=True, help="Print the result as a JSON line.")
@engine_options
def learn_fields(
    pages: Path,
    labels: Path,
    out: Path,
    schema_name: str | None,
    seed: int,
    as_json: bool,
    engine: str,
    model: Path | None,
    threads: int | None,
) -> None:
    """Learn fields of your own from a folder of pages and a file of their values.

    A reading model given with --model is copied into the new one, which then reads with it.
    """
    from ocr_bridge.fields.labels import infer_schema, load_labels, load_schema
    from ocr_bridge.train.finetune import require_packages

    require_packages()
    if out.exists() and any(out.iterdir()):
        raise OcrError(f"{out} is not empty. Choose a new folder, so that nothing is overwritten.")
    labelled = load_labels(pages, labels)
    schema = load_schema(schema_name) if schema_name else infer_schema(list(labelled.values()))
    used = {value.field for values in labelled.values() for value in values}
    if unknown := sorted(used - set(schema.names)):
        raise BadFile(f"{labels} has the field “{unknown[0]}”, which {schema_name} does not.")
    out.mkdir(parents=True, exist_ok=True)
    reader = _reading_model(model)
    with Batch(engine, reader, threads) as batch, Console(len(labelled), "page") as console:
        documents = [document for document in _read(labelled, batch, console) if document.pages]

        from ocr_bridge.train.field_learning import STEPS_SHOWN, learn

        console.advance(STEPS_SHOWN + 1)
        report = learn(documents, schema, out, seed=seed, progress=lambda _: console.advance())
        for file in model_folder.files_in(reader) if reader and engine == "native" else ():
            shutil.copyfile(file, out / file.name)
        if as_json:
            console.print(json.dumps(report, ensure_ascii=False))
            return
        console.print(f"Learnt from {report['values']:,} values on {report['pages']:,} pages.")
        if lost := report["values_not_found"]:
            console.print(f"{lost:,} of them lie where no text was read.")
        console.print(f"Cross-validated on those pages:\n{_table(report['cross_validated'])}")
        console.print(f"Use the model with: ocr-bridge fields FILE --model {out}")


def evaluate_fields(
    pages: Path,
    labels: Path | None,
    as_json: bool,
    engine: str,
    model: Path | None,
    threads: int | None,
) -> None:
    from ocr_bridge.fields.extractor import RuleExtractor
    from ocr_bridge.fields.labels import infer_schema, load_labels
    from ocr_bridge.fields.scoring import FieldTally

    labels = labels or Path(f"{pages.absolute()}-fields.json")
    if not labels.is_file():
        raise OcrError(f"{model} is a field model. Name the labelled values with --fields.")
    labelled = load_labels(pages, labels)
    extractor = _learned(model) or RuleExtractor(infer_schema(list(labelled.values())))
    names = {value.field for values in labelled.values() for value in values}
    if not names & set(extractor.schema.names):
        complain(f"The model has none of the fields of {labels}.")
    tally = FieldTally(extractor.schema)
    batch = Batch(engine, _reading_model(model), threads)
    with batch, Console(len(labelled), "page") as console:
        for document in _read(labelled, batch, console):
            tally.add(document.values, extractor.values(document.pages))
        summary = {"documents": len(labelled)} | tally.summary()
        console.print(json.dumps(summary, ensure_ascii=False) if as_json else _table(summary))


def _learned(folder: Path | None) -> "Extractor | None":
    if not folder or not is_field_model(folder):
        return None
    from ocr_bridge.fields.extractor import LearnedExtractor

    return LearnedExtractor.open(folder)


def _reading_model(folder: Path | None) -> Path | None:
    """A folder may hold a field model, a reading model, or both."""
    only_fields = (
        folder and is_field_model(folder) and not (folder / model_folder.MANIFEST).exists()
    )
    return None if only_fields else folder


def _read(
    labelled: "dict[Path, list[Value]]", batch: Batch, console: Console
) -> "Iterator[LabelledDocument]":
    """Every labelled file. One that could not be read has no pages."""
    from ocr_bridge.fields.labels import LabelledDocument, upright

    read: dict[str, list[Page]] = dict(console.documents(batch, list(map(str, labelled))))
    for file, values in labelled.items():
        pages = read.get(str(file), [])
        yield LabelledDocument(pages, upright(values, pages))


def _table(summary: dict[str, Any]) -> str:
    rows = [*summary["fields"].items(), ("All fields", summary)]
    width = max(len(name) for name, _ in rows)
    lines = [f"  {'':<{width}}  Labels  Precision  Recall     F1"]
    lines += [
        f"  {name:<{width}}  {row['labelled']:>6,}  {row['precision']:>8.1f}%"
        f"  {row['recall']:>5.1f}%  {row['f1']:>5.1f}"
        for name, row in rows
    ]
    lines.append(
        f"  {summary['sure']:.0f}% of the values found have a confidence of 0.9 or more, "
        f"and {summary['sure_precision']:.1f}% of those are right."
    )
    return "\n".join(lines)


COMMANDS = [fields, learn_fields]
