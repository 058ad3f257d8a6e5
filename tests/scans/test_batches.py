import io
import zipfile

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage

from dropturk.accounts.models import Role
from dropturk.base.errors import Refused
from dropturk.base.work import Status
from dropturk.scans import batches, tasks
from dropturk.scans.bundles import download_many
from dropturk.scans.models import Scan, ScanBatch, ScanZip
from dropturk.scans.results import RESULTS
from dropturk.workflows.scan_batches import delete_batch
from tests.access.world import make_scan
from tests.factories import make_user
from tests.samples import scan, upload, zip_of

PNG = scan("Corner")


def unzipped(owner, result):
    response = download_many(Scan.objects.visible_to(owner), RESULTS[result])
    archive = zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))
    return {name: archive.read(name) for name in archive.namelist()}


def add_zip(owner, members):
    """Not yet unpacked, unless background work is on."""
    batch = batches.add_batch(owner, [upload("bills.zip", zip_of(members))])
    return batch.zips.get()


def test_a_zip_becomes_scans_and_leaves_no_copy(owner, background):
    members = {"may/a.png": PNG, "in.zip": zip_of({"b.png": PNG}), "c.docx": b"?", "._a.png": b"?"}
    with background():
        archive = add_zip(owner, members)
    stored = archive.file.name
    archive.refresh_from_db()
    headline, skipped = archive.message.splitlines()
    assert headline == "Unpacked 2 files."
    assert skipped.startswith("Skipped c.docx: It is not an image")
    assert not default_storage.exists(stored)
    assert unzipped(owner, "text") == {"may/a.txt": b"Corner\n", "in.zip/b.txt": b"Corner\n"}
    assert unzipped(owner, "original") == {"may/a.png": PNG, "in.zip/b.png": PNG}


@pytest.mark.parametrize(
    ("content", "reason"),
    [(zip_of({"a.png": PNG})[:-30], "damaged"), (zip_of({"a.docx": b"?"}), "no image or PDF")],
    ids=["cut short", "no scans"],
)
def test_a_zip_that_gives_nothing_says_why_and_stays_within_reach(
    owner, client, background, content, reason
):
    with background():
        batch = batches.add_batch(owner, [upload("bills.zip", content)])
    assert batch.zips.values_list("status", "file").get() == (Status.FAILED, "")
    for _ in range(4):
        make_scan(owner)
    client.force_login(owner)
    assert f"/scans/batches/{batch.pk}/" in client.get("/scans/").text
    page = client.get(f"/scans/batches/{batch.pk}/").text
    assert reason in page
    assert "hx-get" not in page


def test_a_worker_that_takes_over_adds_no_scan_twice(owner, monkeypatch):
    archive = add_zip(owner, {"a.png": PNG, "b.png": PNG, "c.png": PNG})
    save_new = batches.save_new

    def fail_at_the_second(added):
        if added.name == "b.png":
            raise OSError("The disk is full.")
        save_new(added)

    with monkeypatch.context() as patch:
        patch.setattr(batches, "save_new", fail_at_the_second)
        with pytest.raises(OSError, match="full"):
            tasks.unpack_zip(archive.pk)
    assert not ScanBatch.objects.with_progress().get().is_finished
    tasks.unpack_zip(archive.pk)
    assert sorted(Scan.objects.values_list("name", flat=True)) == ["a.png", "b.png", "c.png"]


def test_a_zip_past_the_limit_says_how_far_it_got(owner, monkeypatch):
    monkeypatch.setattr(batches, "MAX_SCANS_IN_A_ZIP", 2)
    tasks.unpack_zip(add_zip(owner, {"a.png": PNG, "b.png": PNG, "c.png": PNG}).pk)
    message = "A zip may hold up to 2 scans. The first 2 were unpacked."
    assert ScanZip.objects.values_list("status", "message").get() == (Status.FAILED, message)


def test_deleting_a_batch_stops_the_worker_that_unpacks_it(owner, background):
    archive = add_zip(owner, {"a.png": PNG})
    with background():
        delete_batch(owner, archive.batch)
    tasks.unpack_zip(archive.pk)
    assert not default_storage.exists(archive.file.name)
    assert not Scan.objects.exists()


def test_a_download_keeps_namesakes_apart_and_says_what_it_lacks(owner):
    for name in "a.png", "a.png", "../..\\x/a:b.png", "Not included.png", "late.png":
        Scan.objects.filter(pk=make_scan(owner).pk).update(name=name)
    Scan.objects.filter(name="late.png").update(status=Status.WAITING)
    files = unzipped(owner, "text")
    names = ["a.png.txt", "a.png (2).txt", ".._x/a_b.txt", "Not included.png.txt"]
    assert list(files) == [*names, "Not included.txt.txt"]
    assert files["Not included.txt.txt"] == b"late.png: This scan is still being read.\n"


@pytest.mark.privacy
def test_nobody_else_downloads_or_deletes_a_batch(owner, client):
    theirs, stranger = make_scan(owner), make_user(*Role, signed=True)
    with pytest.raises(PermissionDenied):
        delete_batch(stranger, theirs.batch)
    with pytest.raises(Refused):
        unzipped(stranger, "text")
    make_scan(stranger)
    client.force_login(stranger)
    assert client.get("/scans/download/", {"batch": theirs.batch_id}).status_code == 404
    assert not client.get("/scans/download/", {"scan": theirs.pk}).streaming
