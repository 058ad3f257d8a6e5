import re
import sqlite3
from contextlib import closing

import pytest
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connections
from django.db.utils import ConnectionHandler

from dropturk.config import schema

# Django fills these after migrating, for features that DropTurk does not use.
UNUSED = {"auth_permission", "django_content_type"}


@pytest.fixture
def empty_database(settings, tmp_path, django_db_blocker):
    """A function that makes a new SQLite file the default database, and returns its path."""
    ours = connections["default"]

    def use(name):
        database = {**settings.SQLITE, "NAME": tmp_path / name}
        connections["default"] = ConnectionHandler({"default": database})["default"]
        return database["NAME"]

    with django_db_blocker.unblock():
        yield use
    connections["default"].close()
    connections["default"] = ours


def contents(path):
    """Everything in a database, but for the order of columns and the generated names of indexes."""
    found = set()
    with closing(sqlite3.connect(path)) as database:
        for kind, name, table, sql in database.execute(
            "SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE sql NOT NULL"
        ):
            if kind == "index":
                sql = re.sub(r'"\w+_[0-9a-f]{8}(_uniq)?"', "", sql)
            found |= {(table, part.strip(" ()")) for part in re.split(r", | \((?=\")", sql)}
            if kind == "table" and name not in UNUSED | {"sqlite_sequence"}:
                found.add((name, database.execute(f"SELECT count(*) FROM {name}").fetchone()))
        return found | set(database.execute("SELECT app, name FROM django_migrations"))


def test_a_new_database_is_the_one_that_the_migrations_would_make(empty_database):
    """If this fails after a migration that adds rows or raw SQL, add it to `BEYOND_MODELS`."""
    replayed = empty_database("replayed")
    call_command(migrate.Command(), verbosity=0, skip_checks=True)
    created = empty_database("created")
    call_command("migrate", verbosity=0, skip_checks=True)
    assert contents(created) == contents(replayed)


def test_a_start_that_is_cut_short_leaves_the_database_empty(empty_database, monkeypatch):
    empty_database("cut short")
    monkeypatch.setattr(schema, "BEYOND_MODELS", [*schema.BEYOND_MODELS, ("no", "such")])
    with pytest.raises(KeyError):
        schema.create(connections["default"])
    assert schema.can_create(connections["default"])
