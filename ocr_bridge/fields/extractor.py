"""What finds a schema's values on pages: a learned model, or the rules until there is one.

A model is a folder that holds no code, no pickle and no text of the pages that it learnt from.

fields.json   format version, schema, hashed vocabulary, calibration, provenance
fields.onnx   the network
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from ocr_bridge.errors import BadFile
from ocr_bridge.fields import rules
from ocr_bridge.fields.alignment import placed
from ocr_bridge.fields.decoding import UNFITTED, confidence_of, spans_of
from ocr_bridge.fields.features import Features, features_of
from ocr_bridge.fields.parsing import parse
from ocr_bridge.fields.rules import LIKELY
from ocr_bridge.fields.rules.dates import read_date
from ocr_bridge.fields.schema import FieldSpec, Schema, Value
from ocr_bridge.fields.tokens import box_around, tokens_of
from ocr_bridge.model_folder import open_session
from ocr_bridge.page import Page

FORMAT = 1
MANIFEST, NETWORK = "fields.json", "fields.onnx"


class Extractor(Protocol):
    @property
    def schema(self) -> Schema: ...

    def values(self, pages: Sequence[Page], minimum: float = LIKELY) -> list[Value]:
        """Each line of each value, from the top down, if its confidence reaches `minimum`."""


class RuleExtractor:
    """Fills in those of vendor, date, total and number that a schema has."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    def values(self, pages: Sequence[Page], minimum: float = LIKELY) -> list[Value]:
        found = rules.extract(pages, minimum=minimum)
        values = [
            value_of_rule(field, rule)
            for field in self.schema.fields
            if (rule := found.get(field.name.casefold()))
        ]
        return placed(values, [page for page in pages if page.number in {v.page for v in values}])


def value_of_rule(field: FieldSpec, rule: rules.Field) -> Value:
    """As it is written, unless those words alone would be read as something else."""
    if field.type == "date":
        is_plain = rule.ambiguous or [str(day) for day in set(read_date(rule.text))] == [rule.value]
    else:
        is_plain = parse(field.type, rule.text) == rule.value
    text = rule.text if is_plain and rule.text else rule.value
    return Value(field.name, text, rule.box, rule.page, rule.confidence)


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    schema: Schema
    # The spelling features that the network knows, as hashes in rising order.
    vocabulary: list[int]
    # The weights of `decoding.Span.evidence`.
    calibration: list[float]
    provenance: dict[str, Any] = {}


class LearnedExtractor:
    def __init__(self, manifest: Manifest, network: Path) -> None:
        self.manifest, self.schema = manifest, manifest.schema
        self._vocabulary = np.array(manifest.vocabulary, np.int64)
        self._session = open_session(network, threads=1)
        if self._session.get_outputs()[0].shape[1:] != [len(self.schema.fields) + 2] or (
            len(manifest.calibration) != len(UNFITTED) + len(self.schema.fields)
        ):
            raise BadFile(f"{network} and {MANIFEST} are not of the same model.")

    @classmethod
    def open(cls, folder: Path) -> Self:
        if missing := [name for name in (MANIFEST, NETWORK) if not (folder / name).is_file()]:
            raise BadFile(f"{folder} is not a field model: it has no {missing[0]}.")
        try:
            stored = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=dict)
            if stored.get("format") != FORMAT:
                raise BadFile(
                    f"The field model in {folder} has format {stored.get('format')}, "
                    f"and this version reads format {FORMAT}."
                )
            return cls(msgspec.convert(stored, Manifest), folder / NETWORK)
        except msgspec.MsgspecError as error:
            raise BadFile(f"{folder / MANIFEST} is damaged: {error}.") from error

    def values(self, pages: Sequence[Page], minimum: float = LIKELY) -> list[Value]:
        found = (value for page in pages for value in self._values_on(page))
        return [value for value in found if value.confidence >= minimum]

    def _values_on(self, page: Page) -> list[Value]:
        if not (tokens := tokens_of(page)):
            return []
        (chances,) = self._session.run(None, network_inputs(features_of(tokens), self._vocabulary))
        return [
            Value(
                self.schema.fields[span.field].name,
                span.text,
                box_around([tokens[index].box for index in span.tokens]),
                page.number,
                round(min(confidence_of(span, self.manifest.calibration), 0.999), 4),
                tokens[span.tokens.start].row,
            )
            for span in spans_of(tokens, chances, self.schema)
        ]


def network_inputs(features: Features, vocabulary: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """A spelling becomes its place in the vocabulary, counted from 1, or 0 if it is unknown."""
    places = np.searchsorted(vocabulary, features.spellings)
    is_known = np.append(vocabulary, -1)[places] == features.spellings
    return {
        "spellings": np.where(is_known, places + 1, 0),
        "measures": features.measures,
        "contexts": np.ascontiguousarray(features.contexts),
    }
