"""Triggers by which the database itself refuses to change or remove an event.

The one change that they allow is to move a sighting's `last_at` forward.
"""

from collections.abc import Iterable

from django.db.backends.base.base import BaseDatabaseWrapper

REFUSAL = "The audit log is append-only."
SQLITE_REFUSE = f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
MOVES_BACK = "NEW.last_at IS NULL OR NEW.last_at < COALESCE(OLD.last_at, OLD.at)"
INSTALL = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_update BEFORE UPDATE OF {{fixed}} ON audit_event {SQLITE_REFUSE}",
        f"CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit_event {SQLITE_REFUSE}",
    ],
    "postgresql": [
        f"""CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN RAISE restrict_violation USING MESSAGE = '{REFUSAL}'; END $$""",
        """CREATE TRIGGER audit_append_only
           BEFORE UPDATE OF {fixed} OR DELETE OR TRUNCATE ON audit_event
           FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()""",
    ],
}
FORWARD_ONLY = {
    "sqlite": f"""CREATE TRIGGER audit_forward_only BEFORE UPDATE OF last_at ON audit_event
                  WHEN {MOVES_BACK} {SQLITE_REFUSE}""",
    "postgresql": f"""CREATE TRIGGER audit_forward_only BEFORE UPDATE OF last_at ON audit_event
                      FOR EACH ROW WHEN ({MOVES_BACK}) EXECUTE FUNCTION audit_refuse()""",
}
REMOVE = {
    "sqlite": [
        "DROP TRIGGER audit_no_update",
        "DROP TRIGGER audit_no_delete",
        "DROP TRIGGER IF EXISTS audit_forward_only",
    ],
    "postgresql": ["DROP FUNCTION audit_refuse CASCADE"],
}


def install(connection: BaseDatabaseWrapper) -> None:
    """Guard the table with the columns it has now. A migration that changes them calls this."""
    with connection.cursor() as cursor:
        described = connection.introspection.get_table_description(cursor, "audit_event")
    columns = [column.name for column in described]
    fixed = ", ".join(connection.ops.quote_name(name) for name in columns if name != "last_at")
    _execute(connection, (each.format(fixed=fixed) for each in INSTALL[connection.vendor]))
    if "last_at" in columns:
        _execute(connection, [FORWARD_ONLY[connection.vendor]])


def remove(connection: BaseDatabaseWrapper) -> None:
    _execute(connection, REMOVE[connection.vendor])


def hold(connection: BaseDatabaseWrapper) -> None:
    """Make every audited change wait until this transaction ends. SQLite has one writer anyway."""
    if connection.vendor == "postgresql":
        _execute(connection, ["LOCK TABLE audit_event IN EXCLUSIVE MODE"])


def _execute(connection: BaseDatabaseWrapper, statements: Iterable[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
