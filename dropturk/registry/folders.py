"""Model folders on their way into the registry and out of it."""

import hashlib
import io
import json
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath

import msgspec
from django.core.files import File
from django.db import transaction
from django.template.defaultfilters import filesizeformat

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy, strictest
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.files import storing
from dropturk.registry import audited
from dropturk.registry.models import OcrModel, engine_name
from dropturk.registry.serving import bundled_model, folder_of
from ocr_bridge import model_folder, pipeline
from ocr_bridge.engines import ENGINES
from ocr_bridge.errors import OcrError
from ocr_bridge.jail import Jail, Policy

MAX_BYTES = 500 * 2**20
LABEL_FILE = "privacy.json"


class PrivacyLabel(msgspec.Struct):
    """Travels in a downloaded folder."""

    privacy: Privacy = Privacy.PUBLIC
    has_withdrawn_data: bool = False


@contextmanager
def adding_model(model: OcrModel, folder: Path) -> Iterator[None]:
    """Try a folder in the jail and store it. The block, a transaction, saves the model."""
    policy = Policy(readable=(str(folder),), reply_seconds=60)
    jail = Jail("dropturk.registry.inspection:Inspector", policy)
    with closing(jail), jail.cell() as cell:
        model.scripts = cell.call("scripts", list[str], folder=str(folder))
    model.sha256 = _digest(folder)
    with storing(model.archive, File(_zipped(folder))):
        yield


def upload_model(
    actor: User, name: str, file: File, privacy: str = Privacy.CONFIDENTIAL
) -> OcrModel:
    """Add a zipped model folder as a candidate. It keeps any stricter class that it had."""
    actor.require(Role.ENGINEER)
    model = OcrModel(name=free_name(name), maker=actor, is_untrusted=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        try:
            _unpack(file, folder)
            label = _take_label(folder)
            with adding_model(model, folder):
                model.parent = OcrModel.objects.filter(sha256=model.sha256).order_by("pk").first()
                sources = [label, model.parent or label]
                model.privacy = strictest([privacy, *(source.privacy for source in sources)])
                model.has_withdrawn_data = any(source.has_withdrawn_data for source in sources)
                model.save()
                record(actor, audited.UPLOADED_MODEL, model, privacy=model.privacy)
        except (OcrError, msgspec.DecodeError) as reason:
            said = str(reason).replace(str(folder), "The folder")
            raise Refused(f"This is not a zip of a model folder. {said}") from reason
    return model


def add_engine(actor: User, engine: str) -> OcrModel:
    """Register another installed engine, to compare it or to serve with it."""
    actor.require(Role.ENGINEER)
    if engine not in ENGINES or OcrModel.objects.filter(engine=engine).exists():
        raise Refused("Choose an engine that is not in the list yet.")
    try:
        pipeline.Reader(engine).close()
    except OcrError as reason:
        raise Refused(str(reason)) from reason
    with transaction.atomic():
        name = free_name(engine_name(engine))
        model = OcrModel.objects.create(name=name, engine=engine, privacy=Privacy.PUBLIC)
        record(actor, audited.ADDED_ENGINE, model, engine=engine)
    return model


def labelled_zip(model: OcrModel) -> io.BytesIO:
    """The model's folder, with its privacy class as it stands today."""
    if model.engine != "native":
        raise Refused(f"{model} has no model folder: its weights come with its engine.")
    content = _zipped(folder_of(model) or model_folder.BUNDLED)
    label = PrivacyLabel(Privacy(model.privacy), model.has_withdrawn_data)
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(LABEL_FILE, json.dumps(msgspec.to_builtins(label)) + "\n")
    content.seek(0)
    return content


def free_name(name: str) -> str:
    name = " ".join(name.split())
    if not name.isprintable() or not 0 < len(name) <= 100:
        raise Refused("A model needs a name of up to 100 characters.")
    bundled_model()
    if OcrModel.objects.filter(name__iexact=name).exists():
        raise Refused(f"There is already a model named “{name}”.")
    if re.fullmatch(r"Model of run \d+", name):
        raise Refused("Names like this one are kept for the models that runs make.")
    return name


def _unpack(file: File, folder: Path) -> None:
    """The files of the one folder in a zip, however deep it lies there."""
    too_large = Refused(f"A model folder may be up to {filesizeformat(MAX_BYTES)}.")
    if file.size > MAX_BYTES:
        raise too_large
    sizes = []
    with tempfile.NamedTemporaryFile() as copy:
        copy.writelines(file.chunks())
        copy.flush()
        for member in pipeline.unpack(copy.name):
            name = PurePosixPath(member.name).name
            if member.path and name in (*model_folder.FILES, LABEL_FILE):
                sizes.append(member.path.stat().st_size)
                if sum(sizes) > MAX_BYTES:
                    raise too_large
                if (folder / name).exists():
                    raise Refused(f"The zip holds {name} twice. Upload one model folder at a time.")
                shutil.copyfile(member.path, folder / name)


def _take_label(folder: Path) -> PrivacyLabel:
    path = folder / LABEL_FILE
    if not path.exists():
        return PrivacyLabel()
    label = msgspec.json.decode(path.read_bytes(), type=PrivacyLabel)
    path.unlink()
    return label


def _zipped(folder: Path) -> io.BytesIO:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", strict_timestamps=False) as archive:
        for file in model_folder.files_in(folder):
            archive.write(file, file.name)
    return content


def _digest(folder: Path) -> str:
    weights = b"".join(path.read_bytes() for path in sorted(folder.glob("*.onnx")))
    return hashlib.sha256(weights).hexdigest()
