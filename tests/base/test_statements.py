import psycopg
import pytest
from django.db import IntegrityError, close_old_connections, connection, transaction

from dropturk.accounts.models import Pool
from dropturk.base import statements
from dropturk.base.prepared import prepared
from dropturk.base.rows import insert_rows, update_rows
from tests.factories import make_pool

only_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="Needs PostgreSQL")


def test_writes_arrive_in_order_even_when_the_plans_are_dropped_among_them(db):
    old = make_pool(name="Typists")
    old.name = "Reviewers"
    with statements.pipelined():
        update_rows([old], ["name"])
        statements._statements.clear()
        insert_rows([Pool(name="Typists")])
    assert set(Pool.objects.values_list("name", flat=True)) == {"Typists", "Reviewers"}


def test_a_failed_write_raises_djangos_error_and_undoes_the_others(db):
    first, second = make_pool(name="Typists"), make_pool(name="Reviewers")
    first.name, second.name = "Renamed", None

    def write():
        with transaction.atomic(), statements.pipelined():
            update_rows([first], ["name"])
            update_rows([second], ["name"])

    with pytest.raises(IntegrityError):
        write()
    assert set(Pool.objects.values_list("name", flat=True)) == {"Typists", "Reviewers"}


@prepared
def pools_named(name):
    return Pool.objects.filter(name=name).values_list("name", flat=True)


def scans_for_a_pool():
    """How the plan that the connection has kept finds a pool by its name."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT name FROM pg_prepared_statements WHERE statement LIKE 'SELECT \"accounts_pool%'"
        )
        ((name,),) = cursor.fetchall()
        cursor.execute(f"EXPLAIN EXECUTE {name}('Typists')")
        return cursor.fetchone()[0].split(" Scan")[0]


@only_postgresql
def test_a_plan_for_a_tiny_table_is_dropped_once_it_has_grown(transactional_db, monkeypatch):
    connection.close()
    make_pool(name="Typists")
    connection.cursor().execute("ANALYZE accounts_pool")
    for _ in range(3):
        pools_named("Typists")
    insert_rows([Pool(name=f"Pool {number}") for number in range(3000)])
    monkeypatch.setattr(statements, "REVIEW_SECONDS", 0)
    assert pools_named("Typists") == ["Typists"]
    assert scans_for_a_pool() == "Index Only"


@only_postgresql
def test_a_request_connects_again_if_the_server_has_just_hung_up(transactional_db):
    make_pool(name="Typists")
    assert pools_named("Typists") == ["Typists"]
    with psycopg.connect(**connection.get_connection_params()) as other:
        backend = connection.connection.info.backend_pid
        other.execute("SELECT pg_terminate_backend(%s, 60000)", [backend])
    close_old_connections()  # As Django does between two requests.
    assert pools_named("Typists") == ["Typists"]
