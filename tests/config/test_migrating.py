import pytest
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection

from dropturk.accounts.models import Pool
from tests.factories import make_pool


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite remakes tables")
@pytest.mark.parametrize("kept", [0, 1])
def test_a_migration_that_remakes_a_table_gives_no_id_out_again(
    transactional_db, monkeypatch, kept
):
    def remake_pools(*_, **__):
        with connection.schema_editor() as editor:
            editor._remake_table(Pool)

    *_, newest = (make_pool() for _ in range(kept + 1))
    Pool.objects.filter(pk=newest.pk).delete()
    monkeypatch.setattr(migrate.Command, "handle", remake_pools)
    call_command("migrate", skip_checks=True)
    assert make_pool().pk > newest.pk
