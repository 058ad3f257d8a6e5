import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db.models import Model
from django.db.models.fields.files import FieldFile


def generated_name(row: Model, given_name: str) -> str:
    """For `upload_to`: people's file names are kept as data and never reach the storage."""
    key = uuid.uuid4().hex
    return f"{row._meta.app_label}/{row._meta.model_name}/{key[:2]}/{key}"


@contextmanager
def local_copy(stored: FieldFile) -> Iterator[Path]:
    """A path to the file's bytes, whichever storage holds them."""
    with tempfile.NamedTemporaryFile() as copy, stored.open("rb") as source:
        shutil.copyfileobj(source, copy)
        copy.flush()
        yield Path(copy.name)
