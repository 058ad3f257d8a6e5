"""Writing and restoring the zip."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.contrib.sessions.models import Session
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac
from tqdm import tqdm

from dropturk.accounts import two_factor
from dropturk.accounts.models import User
from dropturk.audit import guard
from dropturk.audit.actions import record
from dropturk.base.batches import batched
from dropturk.base.errors import Refused
from dropturk.base.files import erase_files
from dropturk.base.models import Erasure
from dropturk.datasets.models import Dataset
from dropturk.ops import audited
from dropturk.ops.backup import history, rows
from dropturk.ops.backup.rows import DATABASE_FILE, LIVE, SNAPSHOT
from dropturk.ops.disk import sync

# With the secret key, whoever held a backup could make a reset link for the running site. So a
# backup holds only the key's fingerprint. Those of 0.1.0 hold the key.
FINGERPRINT_FILE, KEY_FILE = "secret-key-fingerprint", "secret-key"
LONGEST_RESTORE = timedelta(days=2)
# Storing a file is nearly all waiting, for the disk to flush or for the bucket to answer.
FILES_AT_ONCE = 16


@contextmanager
def scratch_home(inside: Path) -> Iterator[Path]:
    scratch = tempfile.TemporaryDirectory(dir=inside, prefix=".dropturk-")
    with scratch as folder, rows.snapshot_in(Path(folder)):
        yield Path(folder)


def back_up(out: Path) -> set[str]:
    """Write the backup whole or not at all. Returns the names of files the storage has lost."""
    if out.exists():
        raise Refused(f"{out} already exists.")
    if not out.parent.is_dir():
        raise Refused(f"There is no folder {out.parent}.")
    operator = User.objects.operator()
    record(operator, audited.BACKED_UP, operator)
    with scratch_home(out.parent) as scratch:
        draft = scratch / "backup.zip"
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w") as archive:
                lost = add_snapshot_and_files(archive, scratch)
                archive.writestr(FINGERPRINT_FILE, key_fingerprint())
            os.fsync(file.fileno())
        draft.rename(out)
        sync(out.parent)
    return lost


def key_fingerprint() -> str:
    return salted_hmac("backup", "", algorithm="sha256").hexdigest()


def add_snapshot_and_files(archive: ZipFile, scratch: Path) -> set[str]:
    """Stored files never change, but one can be erased after the snapshot. Then take another."""
    tried: set[str] = set()
    absent: set[str] = set()
    while True:
        rows.take_snapshot(scratch)
        Session.objects.using(SNAPSHOT).all().delete()  # A session's id is its browser's cookie.
        two_factor.encrypt_seeds(SNAPSHOT)
        wanted = rows.file_names(SNAPSHOT)
        fresh = sorted(wanted - tried)
        missed = {name for name in tqdm(fresh, unit="file", disable=None) if not add(archive, name)}
        tried |= wanted
        absent |= missed
        if not missed:
            archive.write(scratch / DATABASE_FILE, DATABASE_FILE, ZIP_DEFLATED, compresslevel=1)
            return absent & wanted


def add(archive: ZipFile, name: str) -> bool:
    try:
        stored = default_storage.open(name)
    except FileNotFoundError:
        return False
    with stored, archive.open(f"files/{name}", "w", force_zip64=True) as member:
        shutil.copyfileobj(stored, member)
    return True


def restore(path: Path, replace: bool, undo_removals: bool = False) -> None:
    """Files go first and rows in one transaction, so a server sees all or nothing."""
    if not replace and (User.objects.people().exists() or Dataset.objects.exists()):
        raise Refused("This installation is not empty. Add --replace to erase what it holds.")
    with checked(path) as archive, scratch_home(settings.HOME) as scratch:
        archive.extract(DATABASE_FILE, scratch)
        rows.migrate_snapshot(scratch)
        two_factor.decrypt_seeds(SNAPSHOT)
        is_own = history.is_own_backup()
        check_what_is_undone(history.events_since_backup() if is_own else [], undo_removals)
        wanted = rows.file_names(SNAPSHOT)
        put_files_back(archive, wanted)
        with rows.reloading(LIVE):
            # Asked again with the log held, since people have been working meanwhile.
            guard.hold(connection)
            since = history.events_since_backup() if is_own else []
            undone = check_what_is_undone(since, undo_removals)
            if is_own:
                with transaction.atomic(SNAPSHOT):
                    history.carry_log_over(since)
                    history.carry_sessions_over(ends_them=bool(undone))
            doomed = chain.from_iterable(Erasure.objects.values_list("names", flat=True))
            unwanted = {*rows.file_names(LIVE), *doomed} - wanted
            rows.restore_rows()
            erase_files(unwanted)
            operator = User.objects.operator()
            record(
                operator, audited.RESTORED_BACKUP, operator, **({"undid": undone} if undone else {})
            )


def has_same_key(path: Path) -> bool:
    """Whether the backup was made under this installation's secret key."""
    with ZipFile(path) as archive:
        if FINGERPRINT_FILE in archive.namelist():
            return archive.read(FINGERPRINT_FILE).decode() == key_fingerprint()
    return key_in(path) == settings.SECRET_KEY


def key_in(path: Path) -> str | None:
    with ZipFile(path) as archive:
        return archive.read(KEY_FILE).decode() if KEY_FILE in archive.namelist() else None


def check_what_is_undone(event_ids: list[int], undo_removals: bool) -> str:
    """Returns the unsafe actions that the restore will undo, in words, if it was told to."""
    history.refuse_to_orphan_offers()
    counts = history.unsafe_to_undo(event_ids)
    listed = ", ".join(f"{count} {action}" for action, count in sorted(counts.items()))
    if listed and not undo_removals:
        raise Refused(
            "This could bring back data or access taken away since the backup, or make paid work "
            f"payable again ({listed}). Restore with --undo-removals, and then repeat those steps "
            "from the audit log, which is kept."
        )
    return listed


def put_files_back(archive: ZipFile, wanted: set[str]) -> None:
    # Replacing the rows calls this order off. A restore that stops short leaves no file behind.
    returning = sorted(wanted - rows.file_names(LIVE))
    Erasure.objects.create(names=returning, due_at=timezone.now() + LONGEST_RESTORE)
    members = set(archive.namelist())
    held = sorted(name for name in wanted if f"files/{name}" in members)
    with ThreadPoolExecutor(FILES_AT_ONCE) as threads:
        for names in batched(tqdm(held, unit="file", disable=None), rows.BATCH):
            list(threads.map(partial(put_back, archive), names))


def put_back(archive: ZipFile, name: str) -> None:
    size = archive.getinfo(f"files/{name}").file_size
    if default_storage.exists(name):
        if default_storage.size(name) == size:
            return
        default_storage.delete(name)  # Left by a restore that was cut short.
    with archive.open(f"files/{name}") as member:
        default_storage.save(name, File(member))


@contextmanager
def checked(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            names = set(archive.namelist())
            if DATABASE_FILE not in names or names.isdisjoint([FINGERPRINT_FILE, KEY_FILE]):
                raise Refused(f"{path} is not a DropTurk backup.")
            # Reading a member to its end tests its checksum. The database is read when extracted.
            for name in names - {DATABASE_FILE}:
                with archive.open(name) as member, Path(os.devnull).open("wb") as nowhere:
                    shutil.copyfileobj(member, nowhere)
            yield archive
    except (BadZipFile, zlib.error, EOFError) as error:
        raise Refused(f"{path} is damaged, or is not a DropTurk backup.") from error
