import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Model
from django.db.models.fields.files import FieldFile
from django.utils import timezone

from dropturk.base.errors import Refused
from dropturk.base.models import Erasure
from dropturk.base.work import Status
from ocr_bridge.limits import MAX_FILE_BYTES

LONGEST_WRITE = timedelta(hours=6)


def generated_name(row: Model, given_name: str) -> str:
    """For `upload_to`: people's file names are kept as data and never reach the storage."""
    key = uuid.uuid4().hex
    return f"{row._meta.app_label}/{row._meta.model_name}/{key[:2]}/{key}"


def require_within_limit(file: File) -> None:
    if file.size > MAX_FILE_BYTES:
        raise Refused(f"The file is larger than the limit of {MAX_FILE_BYTES // 2**30} GB.")


@contextmanager
def local_copy(stored: File) -> Iterator[Path]:
    """A path to the file's bytes, whichever storage holds them."""
    with tempfile.NamedTemporaryFile() as copy, stored.open("rb") as source:
        shutil.copyfileobj(source, copy)
        copy.flush()
        yield Path(copy.name)


@contextmanager
def storing(field: FieldFile, content: File) -> Iterator[None]:
    """Write a file, then run the block, which saves its row, in a transaction.

    The slow write holds no database lock. The file's erasure is ordered before it is written and
    called off by that transaction, so however this is cut short, file and row stay or go together.
    """
    name = field.field.generate_filename(field.instance, "")
    order = Erasure.objects.create(names=[name], due_at=timezone.now() + LONGEST_WRITE)
    standing_order = Erasure.objects.filter(pk=order.pk, claim=None)
    try:
        field.name = field.storage.save(name, content)
        setattr(field.instance, field.field.attname, field.name)
        with transaction.atomic():
            if not standing_order.delete()[0]:
                raise TimeoutError("The file took too long to store.")
            yield
    except Exception:
        # A commit that raised may still have gone through. Only the order can tell.
        with suppress(Exception):
            if standing_order.update(due_at=timezone.now()):
                carry_out(order)
        raise


def erase_files(names: Iterable[str | None]) -> None:
    """Delete stored files once the transaction that forgot them commits, even across a crash."""
    if wanted := [name for name in names if name]:
        Erasure.objects.create(names=wanted).enqueue()


def retry_failed_erasures() -> None:
    """Nobody else will ask again, and a private file must not stay because one attempt failed."""
    for erasure in Erasure.objects.filter(status=Status.FAILED):
        erasure.restart()


def carry_out(erasure: Erasure) -> None:
    for name in erasure.names:
        default_storage.delete(name)
    erasure.delete()
