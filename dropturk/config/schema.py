"""Creating an empty SQLite database straight from the models.

SQLite alters a table by copying it, and Django works out every related model again for each step,
so replaying all migrations takes many seconds. A test compares the two results.
"""

from typing import Any

from django.apps import apps
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

# The migrations that make what no model describes.
BEYOND_MODELS = [
    ("config", "0001_initial"),  # The cache's table
    ("audit", "0002_append_only"),  # The triggers that guard the log
    ("scans", "0002_full_text"),  # The search index
]


def can_create(connection: BaseDatabaseWrapper) -> bool:
    return connection.vendor == "sqlite" and not connection.introspection.table_names()


def create(connection: BaseDatabaseWrapper) -> None:
    """Make every table and mark every migration as applied, in one transaction."""
    migrations = MigrationLoader(None).disk_migrations
    models: list[Any] = [MigrationRecorder.Migration, *apps.get_models()]
    with connection.schema_editor() as editor:
        for model in models:
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        for key in BEYOND_MODELS:
            for operation in migrations[key].operations:
                operation.code(apps, editor)  # type: ignore[attr-defined]
        MigrationRecorder(connection).migration_qs.bulk_create(
            MigrationRecorder.Migration(app=app, name=name) for app, name in sorted(migrations)
        )
