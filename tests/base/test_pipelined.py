import pytest
from django.db import IntegrityError, transaction

from dropturk.accounts.models import Pool
from dropturk.base import statements
from dropturk.base.rows import insert_rows, update_rows
from tests.factories import make_pool


def test_writes_arrive_in_order_even_when_the_plans_expire_among_them(db):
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
