import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection

from dropturk.accounts.models import Role
from dropturk.base.work import resend_overdue
from dropturk.scans.search import search
from dropturk.workflows import scrubbing
from dropturk.workflows.retention import delete_scan, withdraw_document
from tests.factories import make_page, make_user
from tests.scans.pages import add_page

pytestmark = [pytest.mark.privacy, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def database():
    return Path(connection.settings_dict["NAME"])


def is_on_disk(database, text):
    files = database.parent.glob(f"{database.name}*")
    return any(text.encode() in file.read_bytes() for file in files)


def test_a_withdrawn_word_leaves_the_database_and_its_log(database, manager, dataset):
    withdraw_document(manager, make_page(dataset, ["Hushword"]).document)
    assert is_on_disk(database, "Hushword")
    resend_overdue()
    assert not is_on_disk(database, "Hushword")


def test_a_deleted_scan_leaves_the_index_and_the_others_stay(database, monkeypatch):
    scrubbing.merge_index()  # Or what earlier tests left could set off a merge of SQLite's own.
    monkeypatch.setattr(scrubbing, "MERGE_STEP", 1)
    owner = make_user(Role.SCAN_USER)
    for n in range(10):
        add_page(owner, " ".join(f"invoice {n}{m}" for m in range(500)))
    delete_scan(owner, add_page(owner, "zyxwvu").scan)
    scrubbing.empty_log()
    assert is_on_disk(database, "xwvu")
    resend_overdue()
    assert not is_on_disk(database, "xwvu")
    assert len(search(owner, "invoice")) == 10


def test_a_long_reader_only_puts_it_off(database, manager, dataset):
    document = make_page(dataset, ["Hushword"]).document
    with closing(sqlite3.connect(database)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM datasets_crop")
        withdraw_document(manager, document)
        resend_overdue()
    resend_overdue()
    assert not is_on_disk(database, "Hushword")
