"""Which model reads, and a loaded reader for it."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from dropturk.accounts.privacy import Privacy
from dropturk.base.files import local_copy
from dropturk.registry.models import OcrModel, Predecessor, Stage
from ocr_bridge.jail import UNTRUSTED_MARK
from ocr_bridge.pipeline import Reader

BUNDLED, BUNDLED_SCRIPTS = "Bundled", ["Cyrl", "Grek", "Latn"]


def live_model() -> OcrModel:
    """Asked for every file, so a promotion reaches running workers at once."""
    return OcrModel.objects.filter(stage=Stage.LIVE).first() or bundled_model()


def bundled_model() -> OcrModel:
    """The weights that come with the product, which are live until another model is."""
    first = {"privacy": Privacy.PUBLIC, "stage": Stage.LIVE, "scripts": BUNDLED_SCRIPTS}
    return OcrModel.objects.get_or_create(name=BUNDLED, defaults=first)[0]


def previous_live_model() -> OcrModel | None:
    """The one that going back would make live."""
    predecessor = Predecessor.objects.select_related("model").order_by("pk").last()
    return predecessor.model if predecessor else None


def shadow_model() -> OcrModel | None:
    return OcrModel.objects.filter(stage=Stage.SHADOW).first()


def model_for_scan(key: str | int, chosen: OcrModel | None = None) -> OcrModel:
    """The model that a scan names, else the canary for its share of keys, else the live one.

    A key always gets the same answer, and raising the percentage only adds keys to the canary's.
    """
    if chosen:
        return chosen
    if canary := OcrModel.objects.filter(stage=Stage.CANARY).first():
        digest = hashlib.sha256(f"{canary.pk} {key}".encode()).digest()
        if int.from_bytes(digest) % 100 < canary.percent:
            return canary
    return live_model()


def folder_of(model: OcrModel) -> Path | None:
    """The model's folder on this host, unpacked on first use."""
    if not model.archive.name:
        return None
    folder = settings.HOME / "models" / Path(model.archive.name).name
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        with (
            local_copy(model.archive) as archive,
            tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
        ):
            shutil.unpack_archive(archive, Path(scratch, "model"), "zip")
            with suppress(OSError):  # Another worker got there first.
                Path(scratch, "model").rename(folder)
    if model.is_untrusted:
        (folder / UNTRUSTED_MARK).touch()
    return folder


def reader_for(model: OcrModel) -> Reader:
    model.require_reads_pages()
    return _reader(model.engine, folder_of(model))


@lru_cache(maxsize=3)
def _reader(engine: str, folder: Path | None) -> Reader:
    return Reader(engine=engine, model=folder)
