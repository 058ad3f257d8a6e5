"""Paging from the last id seen, so that rows which come or go never shift a page."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet, Subquery
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from dropturk.api.fields import Id, Input

# A full list reads one short span, and a nearly empty one takes few queries to reach its end.
FIRST_SPAN, WIDENING = 500, 8


class Paged(Input):
    """The query of a list. A subclass adds filters, each with its lookup as `source`."""

    cursor = Id(help_text="Where to go on. Follow `next`, which holds it.")
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        for field in fields.values():
            field.required = False
            # Or a boolean that is left out would read as false, like an unticked box.
            field.default_empty_html = serializers.empty
        return fields


class Cursor(BasePagination):
    def fetch(self, request: Request, rows: QuerySet, limit: int, cursor: int = 0) -> list[Any]:
        """Search ever wider spans of ids, or the database may sort every row past the cursor."""
        first, last = _ids_past(cursor, rows)
        found: list[Any] = []
        cursor, span = first - 1, FIRST_SPAN
        while len(found) <= limit and cursor < last:
            missing = limit + 1 - len(found)
            nearby, cursor = _next_span(rows, cursor, span, missing)
            found += nearby.order_by("pk")[:missing]
            span *= WIDENING
        self.mark(request, [row.pk for row in found], limit)
        return found[:limit]

    def mark(self, request: Request, ids: Sequence[int], limit: int) -> None:
        """Set `next` if there are more ids than fit."""
        here, has_more = request.build_absolute_uri(), len(ids) > limit
        self.next = replace_query_param(here, "cursor", ids[limit - 1]) if has_more else None

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {"results": schema, "next": {"type": "string", "nullable": True}}
        return {"type": "object", "required": list(properties), "properties": properties}


def _ids_past(cursor: int, rows: QuerySet) -> tuple[int, int]:
    """The first and last in their table. Erasing old data leaves a long run of unused ids."""
    ids = rows.model._default_manager.filter(pk__gt=cursor).values_list("pk")
    ends = ids.annotate(last=Subquery(ids.order_by("-pk")[:1])).order_by("pk").first()
    return ends or (1, 0)


def _next_span(rows: QuerySet, cursor: int, span: int, missing: int) -> tuple[QuerySet, int]:
    """Few enough rows to sort, and the id up to which they are all that there are."""
    end = cursor + span
    nearby = rows.filter(pk__gt=cursor, pk__lte=end)
    if span == FIRST_SPAN:
        return nearby, end
    some = list(nearby.order_by().values_list("pk", flat=True)[:missing])
    if len(some) < missing:
        return rows.filter(pk__in=some), end
    # Enough rows turned up unsorted, so the page ends at the highest of them or before.
    return rows.filter(pk__gt=cursor, pk__lte=max(some)), max(some)
