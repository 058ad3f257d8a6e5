import os

from django.core.files.base import ContentFile

from dropturk.ops.disk import Folder
from dropturk.ops.storage import Bucket
from tests.ops.services import s3


def test_a_local_file_and_the_folders_that_name_it_are_on_the_disk_once_saved(
    tmp_path, monkeypatch
):
    synced = set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    Folder(tmp_path).save("pages/ab/cd", ContentFile(b"pixels"))
    assert synced == {path.stat().st_ino for path in (tmp_path, *tmp_path.rglob("*"))}


def test_erasing_from_a_bucket_with_versioning_leaves_no_version(monkeypatch):
    with s3() as env:
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        storage = Bucket(bucket_name="dropturk", endpoint_url=env["DROPTURK_S3_ENDPOINT_URL"])
        storage.bucket.Versioning().enable()
        for name in ("page", "page2"):
            storage.save(name, ContentFile(b"pixels"))
        storage.delete("page")
        assert [version.object_key for version in storage.bucket.object_versions.all()] == ["page2"]
