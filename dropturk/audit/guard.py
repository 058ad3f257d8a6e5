"""Triggers by which the database itself refuses to change or remove an event."""

from django.db.backends.base.base import BaseDatabaseWrapper

REFUSAL = "The audit log is append-only."
INSTALL = {
    "sqlite": [
        f"""CREATE TRIGGER audit_no_{change} BEFORE {change} ON audit_event
            BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"""
        for change in ("update", "delete")
    ],
    "postgresql": [
        f"""CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN RAISE restrict_violation USING MESSAGE = '{REFUSAL}'; END $$""",
        """CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_event
           FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()""",
    ],
}
REMOVE = {
    "sqlite": ["DROP TRIGGER audit_no_update", "DROP TRIGGER audit_no_delete"],
    "postgresql": ["DROP FUNCTION audit_refuse CASCADE"],
}


def install(connection: BaseDatabaseWrapper) -> None:
    """SQLite drops triggers when a migration rebuilds the table. Such a migration calls this."""
    execute(connection, INSTALL)


def remove(connection: BaseDatabaseWrapper) -> None:
    execute(connection, REMOVE)


def execute(connection: BaseDatabaseWrapper, statements: dict[str, list[str]]) -> None:
    with connection.cursor() as cursor:
        for statement in statements[connection.vendor]:
            cursor.execute(statement)
