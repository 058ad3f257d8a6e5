"""Many files at once: an upload's files and the members of its zips become one batch of scans."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction
from django.template.defaultfilters import pluralize

from dropturk.accounts.models import Role, User
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.files import erase_files, local_copy, require_within_limit, storing
from dropturk.base.text import file_name
from dropturk.base.work import UNFINISHED, Status, finish
from dropturk.datasets.cutting import summary
from dropturk.datasets.file_types import is_zip, members_of, skip_reason
from dropturk.registry.models import OcrModel
from dropturk.scans import audited
from dropturk.scans.actions import save_new
from dropturk.scans.models import Scan, ScanBatch, ScanZip
from dropturk.training.rollout import require_on_offer
from ocr_bridge.errors import BadFile

# Few enough to be downloaded or deleted in one request.
MAX_SCANS_IN_A_ZIP = 5_000


def add_batch(actor: User, files: Sequence[File], model: OcrModel | None = None) -> ScanBatch:
    """Nothing is stored if any file is too large."""
    actor.require(Role.SCAN_USER)
    if model:
        require_on_offer(model)
    for file in files:
        try:
            require_within_limit(file)
        except Refused as reason:
            raise Refused(f"{file.name}: {reason}") from None
    names = [file_name(file.name or "scan") for file in files]
    others = f" and {len(files) - 1:,} more" if len(files) > 1 else ""
    # It is saved with each file, so that an upload that stores none leaves no empty batch.
    batch = ScanBatch(owner=actor, name=file_name(names[0] + others))
    for file, name in zip(files, names, strict=True):
        if is_zip(name):
            archive = ScanZip(batch=batch, name=name, model=model)
            with storing(archive.file, file):
                batch.save()
                archive.save()
                record(actor, audited.UPLOADED_SCAN, batch, zip=archive.pk)
                archive.enqueue()
        else:
            scan = Scan(owner=actor, batch=batch, name=name, model=model)
            with storing(scan.file, file):
                batch.save()
                save_new(scan)
    return batch


def unpack(archive: ScanZip) -> None:
    if not archive.file:
        return
    skips: list[str] = []
    try:
        with local_copy(archive.file) as path:
            for number, (name, member) in enumerate(_documents_in(path, skips), 1):
                if number > archive.unpacked:
                    _add_member(archive, number, name, member)
        if not archive.unpacked:
            raise BadFile("It holds no image or PDF.")
    except BadFile as error:
        kept = f" The first {archive.unpacked:,} were unpacked." if archive.unpacked else ""
        _discard_file(archive, message := summary(f"{error}{kept}", skips))
        raise BadFile(message) from error
    headline = f"Unpacked {archive.unpacked:,} file{pluralize(archive.unpacked)}."
    _discard_file(archive, summary(headline, skips))


@transaction.atomic
def stop_unpacking(actor: User, batch: ScanBatch) -> None:
    """After this, no scan joins the batch."""
    if batch.owner_id != actor.pk:
        raise PermissionDenied("This batch is somebody else's.")
    erase_files(batch.zips.select_for_update().values_list("file", flat=True))
    finish(batch.zips.filter(status__in=UNFINISHED), Status.CANCELLED, claim=None)
    batch.zips.update(file="")


@transaction.atomic
def erase(actor: User, batch: ScanBatch) -> None:
    """Call through `workflows.scan_batches.delete_batch`, which first deletes its scans."""
    if ScanBatch.objects.filter(pk=batch.pk).delete()[0]:
        record(actor, audited.DELETED_SCAN, batch)


def _documents_in(path: Path, skips: list[str]) -> Iterator[tuple[str, Path]]:
    count = 0
    for member in members_of(path):
        reason = member.skipped or skip_reason(member.name)
        if reason or member.path is None:
            skips.append(f"{member.name}: {reason}")
            continue
        if (count := count + 1) > MAX_SCANS_IN_A_ZIP:
            raise BadFile(f"A zip may hold up to {MAX_SCANS_IN_A_ZIP:,} scans.")
        yield member.name, member.path


def _add_member(archive: ScanZip, number: int, name: str, path: Path) -> None:
    batch = archive.batch
    scan = Scan(owner=batch.owner, batch=batch, name=file_name(name), model=archive.model)
    with path.open("rb") as content, storing(scan.file, File(content)):
        archive.require_claim()
        save_new(scan)
        archive.unpacked = number
        archive.save(update_fields=["unpacked"])


@transaction.atomic
def _discard_file(archive: ScanZip, message: str) -> None:
    archive.require_claim()
    ScanZip.objects.filter(pk=archive.pk).update(file="", message=message)
    erase_files([archive.file.name])
