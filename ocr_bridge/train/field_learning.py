"""Learning a field model from read pages and their labelled values.

Five networks are trained, each without a different fifth of the documents. Their mean is the
model, and what each one makes of the fifth that it never saw calibrates the confidence.
"""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ocr_bridge.errors import BadFile
from ocr_bridge.fields.alignment import locate, placed
from ocr_bridge.fields.decoding import UNFITTED, Span, confidence_of, spans_of
from ocr_bridge.fields.extractor import MANIFEST, NETWORK, Manifest, network_inputs
from ocr_bridge.fields.features import Features, features_of
from ocr_bridge.fields.labels import MIN_PAGES, LabelledDocument
from ocr_bridge.fields.rules import LIKELY
from ocr_bridge.fields.schema import Schema, Value
from ocr_bridge.fields.scoring import FieldTally, marks_of
from ocr_bridge.fields.tokens import Token, tokens_of
from ocr_bridge.train.calibrate import logistic_regression
from ocr_bridge.train.field_network import Ensemble, FieldNet
from ocr_bridge.train.field_training import REPORTS, train

FOLDS = 5
# How often a whole run reports its progress.
STEPS_SHOWN = FOLDS * REPORTS
MAX_VOCABULARY = 20_000
INPUTS = ["spellings", "measures", "contexts"]


@dataclass(frozen=True)
class Example:
    """A page. A tag is a field's place in the schema, counted from 1, or 0 for no field."""

    document: int
    tokens: list[Token]
    features: Features
    values: list[Value]
    tags: NDArray[np.int64]
    joins: NDArray[np.float32]


def learn(
    documents: Sequence[LabelledDocument],
    schema: Schema,
    out: Path,
    *,
    seed: int = 0,
    progress: Callable[[dict[str, float]], None] = lambda _: None,
) -> dict[str, Any]:
    """Write a model into the folder `out`. Returns its provenance, with cross-validated scores."""
    started = time.monotonic()
    # The tensors are so small that more threads would only wait for each other.
    torch.set_num_threads(1)
    examples = list(_examples(documents, schema))
    if (usable := sum(bool(example.tags.any()) for example in examples)) < MIN_PAGES:
        raise BadFile(
            f"Learning needs {MIN_PAGES} pages on which labelled values can be found, "
            f"and there are {usable}."
        )
    vocabulary = _vocabulary(examples)
    folds = _folds(examples, np.random.default_rng(seed))
    members, unseen = [], []
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        for fold in range(FOLDS):
            taught = [example for example, own in zip(examples, folds, strict=True) if own != fold]

            def report(done: float, loss: float, fold: int = fold) -> None:
                progress({"progress": (fold + done) / FOLDS, "loss": round(loss, 4)})

            pages = [_tensors(example, vocabulary) for example in taught]
            members.append(train(pages, len(vocabulary), len(schema.fields), report))
            unseen += [
                (example, _spans(members[-1], example, vocabulary, schema))
                for example, own in zip(examples, folds, strict=True)
                if own == fold
            ]
    calibration = _calibrate(unseen, schema)
    provenance = {
        "pages": len(examples),
        "values": sum(len(document.values) for document in documents),
        "values_not_found": sum(map(_not_found, documents)),
        "seed": seed,
        "seconds": round(time.monotonic() - started, 1),
        "versions": {name: version(name) for name in ("dropturk", "torch")},
        "cross_validated": _cross_validated(unseen, calibration, schema),
    }
    _export(Ensemble(members), _tensors(examples[0], vocabulary)[:3], out / NETWORK)
    manifest = Manifest(
        schema=schema,
        vocabulary=vocabulary.tolist(),
        calibration=calibration,
        provenance=provenance,
    )
    (out / MANIFEST).write_bytes(msgspec.json.encode(manifest))
    return provenance


def _examples(documents: Sequence[LabelledDocument], schema: Schema) -> Iterator[Example]:
    tag_of = {name: tag for tag, name in enumerate(schema.names, 1)}
    for number, document in enumerate(documents):
        labels = placed([v for v in document.values if v.field in tag_of], document.pages)
        for page in document.pages:
            if not (tokens := tokens_of(page)):
                continue
            values = [value for value in labels if value.page == page.number and value.box]
            tags, joins = np.zeros(len(tokens), np.int64), np.zeros(len(tokens), np.float32)
            for value, runs in zip(values, locate(values, tokens), strict=True):
                for run in runs:
                    tags[run], joins[run], joins[run.start] = tag_of[value.field], 1, 0
            yield Example(number, tokens, features_of(tokens), values, tags, joins)


def _not_found(document: LabelledDocument) -> int:
    tokens = {page.number: tokens_of(page) for page in document.pages}
    count = 0
    for value in document.values:
        searched = [tokens.get(value.page, [])] if value.box else list(tokens.values())
        count += not any(locate([value], own)[0] for own in searched)
    return count


def _vocabulary(examples: Sequence[Example]) -> NDArray[np.int64]:
    """The spellings that two pages or more have. One seen once could only be memorised."""
    on_each_page = np.concatenate([np.unique(example.features.spellings) for example in examples])
    hashes, pages = np.unique(on_each_page[on_each_page > 0], return_counts=True)
    commonest = np.argsort(-pages, kind="stable")[:MAX_VOCABULARY]
    return np.sort(hashes[commonest[pages[commonest] > 1]])


def _folds(examples: Sequence[Example], rng: np.random.Generator) -> NDArray[np.int64]:
    """A document's pages stay together, unless there are too few documents for that."""
    _, units = np.unique([example.document for example in examples], return_inverse=True)
    if units.max() + 1 < FOLDS:
        units = np.arange(len(examples))
    return rng.permutation(units.max() + 1)[units] % FOLDS


def _tensors(example: Example, vocabulary: NDArray[np.int64]) -> list[Tensor]:
    inputs = network_inputs(example.features, vocabulary).values()
    return [torch.from_numpy(array) for array in (*inputs, example.tags, example.joins)]


@torch.no_grad()
def _spans(
    net: FieldNet, example: Example, vocabulary: NDArray[np.int64], schema: Schema
) -> list[Span]:
    chances = Ensemble([net])(*_tensors(example, vocabulary)[:3]).numpy()
    return spans_of(example.tokens, chances, schema)


def _calibrate(unseen: Sequence[tuple[Example, list[Span]]], schema: Schema) -> list[float]:
    prior = np.array([*UNFITTED, *[0.0] * len(schema.fields)])
    evidence, right = [], []
    for example, spans in unseen:
        evidence += [span.evidence for span in spans]
        right += marks_of(example.values, _as_values(spans, prior.tolist(), schema))
    # A page's mistakes come in bunches, so a few pages must not swing one field's confidence.
    hold = np.array([1.0, *[30.0] * (len(prior) - 1)])
    weights = logistic_regression(np.reshape(evidence, (-1, len(prior))), right, prior, hold)
    return weights.round(4).tolist()


def _as_values(spans: Sequence[Span], calibration: list[float], schema: Schema) -> list[Value]:
    return [
        Value(schema.names[span.field], span.text, confidence=confidence_of(span, calibration))
        for span in spans
    ]


def _cross_validated(
    unseen: Sequence[tuple[Example, list[Span]]], calibration: list[float], schema: Schema
) -> dict[str, Any]:
    tally = FieldTally(schema)
    for example, spans in unseen:
        values = _as_values(spans, calibration, schema)
        tally.add(example.values, [value for value in values if value.confidence >= LIKELY])
    return tally.summary()


def _export(ensemble: Ensemble, sample: list[Tensor], file: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            ensemble.eval(),
            tuple(sample),
            file,
            input_names=INPUTS,
            output_names=["chances"],
            dynamic_axes={name: {0: "tokens"} for name in (*INPUTS, "chances")},
            opset_version=17,
            dynamo=False,
        )
