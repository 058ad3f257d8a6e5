"""Which field model serves, and the values that it finds."""

import hashlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from django.core.files.storage import default_storage
from django.db.models import F

from dropturk.base.files import local_copy
from dropturk.field_models.models import FieldModel
from dropturk.registry.models import Stage
from ocr_bridge.fields.extractor import LearnedExtractor, RuleExtractor
from ocr_bridge.fields.rules import LIKELY
from ocr_bridge.fields.schema import Schema, Value
from ocr_bridge.page import Page


def model_at(template_name: str, stage: Stage) -> FieldModel | None:
    return FieldModel.objects.filter(template_name=template_name, stage=stage).first()


def model_for_scan(template_name: str, key: int) -> FieldModel | None:
    """The canary for its share of keys, else the live model. None stands for the rules."""
    if canary := model_at(template_name, Stage.CANARY):
        digest = hashlib.sha256(f"{canary.pk} {key}".encode()).digest()
        if int.from_bytes(digest) % 100 < canary.percent:
            return canary
    return model_at(template_name, Stage.LIVE)


def find_values(
    model: FieldModel | None, schema: Schema, pages: Sequence[Page], minimum: float = LIKELY
) -> list[Value]:
    """Only the schema's fields, since the model may have learnt another version's."""
    rules = RuleExtractor(schema)
    if not model:
        return rules.values(pages, minimum)
    names = set(schema.names)
    found = [v for v in _loaded(model.archive.name).values(pages, minimum) if v.field in names]
    # A model from a few dozen pages misses on new layouts what the rules have always found.
    if missed := set(model.backed_by_rules) - {value.field for value in found}:
        found += [value for value in rules.values(pages, minimum) if value.field in missed]
    return found


def find_in_shadow(
    template_name: str, schema: Schema, pages: Sequence[Page], served: Sequence[Value]
) -> None:
    """Count how a shadow model would have differed. None of its values is kept."""
    if shadow := model_at(template_name, Stage.SHADOW):
        first, second = (
            Counter((value.field, value.text) for value in values)
            for values in (served, find_values(shadow, schema, pages))
        )
        FieldModel.objects.filter(pk=shadow.pk).update(
            shadow_values=F("shadow_values") + first.total() + second.total(),
            shadow_differing=F("shadow_differing") + ((first - second) + (second - first)).total(),
        )


@lru_cache(maxsize=8)
def _loaded(archive: str) -> LearnedExtractor:
    with local_copy(default_storage.open(archive)) as file, tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(file, folder, "zip")
        return LearnedExtractor.open(Path(folder))
