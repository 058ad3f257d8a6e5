"""The full-text index, which the database keeps in step with `scans_scanpage.terms`.

SQLite drops the triggers whenever Django rebuilds that table, so such a migration must add them again.
"""

from django.db import migrations

ADD = "INSERT INTO scans_index(rowid, terms) VALUES (new.id, new.terms);"
REMOVE = "INSERT INTO scans_index(scans_index, rowid, terms) VALUES ('delete', old.id, old.terms);"
STATEMENTS = {
    "sqlite": [
        "CREATE VIRTUAL TABLE scans_index USING fts5(terms, content=scans_scanpage,"
        " content_rowid=id, tokenize=ascii, detail=none, columnsize=0, prefix='2 3')",
        f"CREATE TRIGGER scans_index_add AFTER INSERT ON scans_scanpage BEGIN {ADD} END",
        f"CREATE TRIGGER scans_index_remove AFTER DELETE ON scans_scanpage BEGIN {REMOVE} END",
        "CREATE TRIGGER scans_index_change AFTER UPDATE OF terms ON scans_scanpage"
        f" BEGIN {REMOVE} {ADD} END",
    ],
    "postgresql": [
        "ALTER TABLE scans_scanpage ADD COLUMN lexemes tsvector"
        " GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED",
        "CREATE INDEX scans_index ON scans_scanpage USING gin (lexemes)",
    ],
}


def create_index(apps, editor):
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("scans", "0001_initial")]
    operations = [migrations.RunPython(create_index)]
