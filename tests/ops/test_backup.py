import io
import json
import zipfile
from unittest.mock import Mock

import httpx
import pytest
from django.core.files.storage import default_storage
from django.db import IntegrityError, connection
from django.test import Client

from dropturk.accounts.models import Role
from dropturk.audit.actions import Action, record
from dropturk.audit.models import Event
from dropturk.base.errors import Refused
from dropturk.base.files import erase_files
from dropturk.base.models import Erasure
from dropturk.datasets import summaries
from dropturk.datasets.models import Dataset, Document
from dropturk.ops.backup import archive, rows
from dropturk.predictions.models import Endpoint
from dropturk.registry.models import OcrModel, OutsideEngine
from tests.browser.server import Server
from tests.factories import make_dataset, make_page, make_pool, make_user
from tests.ops.services import all_services, wait_until

AWKWARD = ["NA", "0012", "=1+1", "naïve", "\\N", "שלום"]


def seed():
    manager = make_user(Role.MANAGER, Role.ADMIN, signed=True)
    make_pool(manager, pay_per_answer="0.0125", scripts=["Latn"])
    page = make_page(make_dataset(manager), AWKWARD)
    record(manager, Action("uploaded"), page.document, note=None)
    make_dataset().delete()
    return manager, page


def everything():
    changing = {"Event", "Session", "Erasure"}
    return {
        model._meta.label: [
            [bytes(cell) if isinstance(cell, memoryview) else cell for cell in row]
            for row in model._base_manager.order_by("pk").values_list()
        ]
        for model in rows.models()
        if model.__name__ not in changing
    }


def test_a_restore_brings_back_rows_and_files_and_erases_newer_ones(transactional_db, tmp_path):
    manager, page = seed()
    pixels = page.image.read()
    archive.back_up(tmp_path / "backup.zip")
    before = everything()
    newer = make_page(make_dataset(manager))
    page.image.storage.delete(page.image.name)

    with pytest.raises(Refused, match="not empty"):
        archive.restore(tmp_path / "backup.zip", replace=False)
    archive.restore(tmp_path / "backup.zip", replace=True)

    assert everything() == before
    assert page.image.storage.open(page.image.name).read() == pixels
    assert not newer.image.storage.exists(newer.image.name)
    assert make_dataset().pk > newer.document.dataset_id
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0
    with pytest.raises(IntegrityError, match="append-only"):
        Event.objects.all().delete()


def test_a_backup_with_a_row_that_refers_to_nothing_changes_nothing(
    transactional_db, tmp_path, monkeypatch
):
    seed()
    archive.back_up(tmp_path / "backup.zip")
    make_dataset()
    before, restore_rows = everything(), rows.restore_rows

    def lose_the_pools():
        restore_rows()
        connection.cursor().execute("DELETE FROM accounts_pool")

    monkeypatch.setattr(rows, "restore_rows", lose_the_pools)
    with pytest.raises(IntegrityError):
        archive.restore(tmp_path / "backup.zip", replace=True)

    assert everything() == before
    with pytest.raises(IntegrityError):  # Foreign keys are checked again afterwards.
        connection.cursor().execute("DELETE FROM accounts_pool")


def test_a_backup_holds_no_way_into_the_running_site(transactional_db, tmp_path, settings):
    manager, _ = seed()
    (browser := Client()).force_login(manager)
    webhook = manager.webhooks.create(url="http://localhost/", topics=[])
    model = OcrModel.objects.create(name="Outside", engine=OutsideEngine.OPENAI)
    Endpoint.objects.create(model=model, key="the endpoint's key")
    secrets = [webhook.secret, "the endpoint's key", browser.cookies["sessionid"].value]

    archive.back_up(path := tmp_path / "backup.zip")

    with zipfile.ZipFile(path) as backup:
        content = b"".join(map(backup.read, backup.namelist()))
    assert [each for each in [*secrets, settings.SECRET_KEY] if each.encode() in content] == []
    key, settings.SECRET_KEY = settings.SECRET_KEY, "another"
    archive.restore(path, replace=True)
    assert not archive.has_same_key(path)
    assert manager.webhooks.get().secret is None
    assert "must enter it again" in Endpoint.objects.get().barrier("public")
    settings.SECRET_KEY = key
    assert archive.has_same_key(path)
    assert [manager.webhooks.get().secret, Endpoint.objects.get().key] == secrets[:2]


def test_a_document_withdrawn_during_a_backup_leaves_no_row_without_its_file(
    transactional_db, tmp_path, monkeypatch
):
    _, page = seed()
    add = archive.add

    def withdraw_then_add(*arguments):
        Document.objects.all().delete()
        erase_files([page.image.name, page.document.file.name])
        return add(*arguments)

    monkeypatch.setattr(archive, "add", withdraw_then_add)
    assert archive.back_up(tmp_path / "backup.zip") == set()
    archive.restore(tmp_path / "backup.zip", replace=True)
    assert not Document.objects.exists()


def test_a_backup_names_files_that_the_storage_has_lost(transactional_db, tmp_path):
    _, page = seed()
    page.image.storage.delete(page.image.name)
    assert archive.back_up(tmp_path / "backup.zip") == {page.image.name}


def test_a_damaged_backup_changes_nothing(transactional_db, tmp_path):
    seed()
    path = tmp_path / "backup.zip"
    archive.back_up(path)
    whole, before = path.read_bytes(), everything()
    with zipfile.ZipFile(path) as intact:
        database = intact.getinfo(rows.DATABASE_FILE)
    in_a_file, in_the_database = (
        whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]
        for at in (200, database.header_offset + database.compress_size // 2)
    )
    another_zip = io.BytesIO()
    zipfile.ZipFile(another_zip, "w").close()
    for damaged in (whole[:-100], in_a_file, in_the_database, another_zip.getvalue()):
        path.write_bytes(damaged)
        with pytest.raises(Refused, match="not a DropTurk backup"):
            archive.restore(path, replace=True)
    assert everything() == before


def test_a_file_that_cannot_be_stored_stops_a_restore(transactional_db, tmp_path, monkeypatch):
    manager, page = seed()
    archive.back_up(tmp_path / "backup.zip")
    make_dataset(manager)
    page.image.storage.delete(page.image.name)
    before = everything()
    monkeypatch.setattr(default_storage, "save", Mock(side_effect=OSError("The disk is full.")))

    with pytest.raises(OSError, match="full"):
        archive.restore(tmp_path / "backup.zip", replace=True)
    assert everything() == before


def succeeds(result):
    assert result.returncode == 0, result.stderr


def test_an_embedded_installation_moves_to_postgresql_redis_and_s3_and_back(
    tmp_path, django_db_blocker
):
    laptop = Server(tmp_path / "laptop")
    succeeds(laptop.run("invite", "engineer@example.com"))
    with django_db_blocker.unblock():
        with laptop.database():
            manager, page = seed()
            summaries.write_missing()  # Or the cluster's schedule would add them meanwhile.
            pixels = page.image.read()
            before = everything()
        succeeds(laptop.run("backup", tmp_path / "out.zip"))

        with all_services() as env:
            cluster = Server(tmp_path / "cluster", DROPTURK_LOG_FORMAT="json", **env)
            succeeds(restored := cluster.run("restore", tmp_path / "out.zip"))
            assert "made under another secret key" in restored.stdout
            with cluster.database():
                assert everything() == before
                (browser := Client()).force_login(manager)
                before = everything()
            cookies = {"sessionid": browser.cookies["sessionid"].value}
            with cluster, cluster.database(), httpx.Client(cookies=cookies, timeout=60) as web:
                assert everything() == before
                assert all(web.get(f"{cluster.url}/readyz").json().values())
                scrape = {"url": f"{cluster.url}/metrics", "cookies": cookies, "timeout": 60}
                wait_until(lambda: "heartbeat" in httpx.get(**scrape).text)
                timed = 'dropturk_request_seconds_count{route="/readyz",status="2xx"} 1.0'
                assert all(timed in httpx.get(**scrape).text for _ in range(5))
                assert Dataset.objects.create(name="Next").pk == 3
                with pytest.raises(IntegrityError, match="append-only"):
                    Event.objects.update(action="")
                before = everything()
                succeeds(cluster.run("backup", tmp_path / "back.zip"))
            assert not any((cluster.home / "files").iterdir())
            logged = [json.loads(line) for line in cluster.output.splitlines() if line[:1] == "{"]
            scrapes = [entry for entry in logged if entry.get("route") == "/metrics"]
            assert {entry["user"] for entry in scrapes} == {manager.pk}

        again = Server(tmp_path / "again")
        succeeds(again.run("restore", tmp_path / "back.zip"))
        with again.database():
            assert everything() == before
            assert not Erasure.objects.exists()
    assert (again.home / "files" / page.image.name).read_bytes() == pixels
