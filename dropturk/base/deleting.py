"""Deleting rows with all that hangs on them, inside the database."""

from collections.abc import Collection
from typing import cast

from django.db import connection
from django.db.models import CASCADE, DO_NOTHING, PROTECT, ForeignKey, Model
from django.db.models.deletion import get_candidate_relations_to_delete


def delete_rows(model: type[Model], ids: Collection[int]) -> None:
    """As `QuerySet.delete`, which would first load each row that refers to these.

    Call it in a transaction. If a row is protected, the database refuses the commit.
    """
    if ids:
        _delete(model, str(model._meta.pk.column), ", ".join(["%s"] * len(ids)), list(ids))


def _delete(model: type[Model], column: str, among: str, ids: list[int]) -> None:
    """`among` is SQL that gives the values of `column` to delete, and takes `ids`."""
    doomed = f'FROM "{model._meta.db_table}" WHERE "{column}" IN ({among})'
    for relation in get_candidate_relations_to_delete(model._meta):
        key = cast(ForeignKey, relation.remote_field)
        if key.remote_field.on_delete is CASCADE:
            target = key.target_field.column
            theirs = among if target == column else f'SELECT "{target}" {doomed}'
            _delete(key.model, str(key.column), theirs, ids)
        elif key.remote_field.on_delete not in (PROTECT, DO_NOTHING):
            raise NotImplementedError(f"{key} neither cascades nor protects.")
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE {doomed}", ids)
