"""What every route shares: its roles, its rows, checking the request and writing the response."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, wraps
from operator import attrgetter
from typing import Any, ClassVar, cast

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from rest_framework import decorators
from rest_framework.exceptions import ValidationError
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.viewsets import GenericViewSet

from dropturk.accounts.models import Role, User
from dropturk.api.fields import Input
from dropturk.api.paging import Cursor, Paged
from dropturk.audit.actions import record_seen
from ocr_bridge import imaging

Handler = Callable[..., Any]
Output = type[BaseSerializer]


@dataclass(frozen=True)
class Operation:
    """What a route takes and gives. The schema is written from this."""

    # The body, or on GET the query.
    takes: type[Input] = Input
    # A serializer, or the media type of a file. With neither, the answer is 204.
    gives: Output | str | None = None
    status: int = 200
    # Whether it answers 200 when what it was to create is there already.
    may_exist: bool = False
    many: bool = False
    is_upload: bool = False
    # The roles that may call it, where they differ from the resource's.
    roles: Collection[Role] = ()

    def __call__(self, handler: Handler) -> Any:
        """The handler gets the row that the path names, if any, and the checked fields."""

        @wraps(handler)
        def respond(view: "Resource", request: Request, **path: str) -> HttpResponseBase:
            row = [view.get_object()] if view.detail else []
            result = handler(view, *row, **view.checked(self.takes))
            if isinstance(result, HttpResponseBase):
                return result
            if not isinstance(self.gives, type):
                return Response(status=204)
            data = view.serialize(self.gives, result, many=self.many)
            if issubclass(self.takes, Paged):
                return view.get_paginated_response(data)
            return Response(data, self.status)

        respond.operation = self  # type: ignore[attr-defined]
        return respond


def creates(takes: type[Input], gives: Output, **options: Any) -> Operation:
    return Operation(takes, gives, status=201, **options)


def route(method: str, operation: Operation, detail: bool) -> Handler:
    def decorate(handler: Handler) -> Any:
        name = handler.__name__.replace("_", "-")
        return decorators.action([method], detail, url_path=name)(operation(handler))  # type: ignore[list-item]

    return decorate


def get(
    gives: Output | str, takes: type[Input] = Input, detail: bool = True, **how: Any
) -> Handler:
    """A GET under a row's path, or without `detail` under the list's, named for the handler."""
    return route("get", Operation(takes, gives, **how), detail)


def post(takes: type[Input] = Input, detail: bool = True, **how: Any) -> Handler:
    return route("post", Operation(takes, **how), detail)


class Routes(GenericViewSet):
    # Any one of these lets a token in. With none, nobody gets in.
    roles: ClassVar[Collection[Role]] = ()
    lookup_url_kwarg, lookup_value_regex = "id", "[0-9]{1,18}"

    @classmethod
    def operation_of(cls, action: str | None) -> Operation:
        return getattr(getattr(cls, action or "", None), "operation", Operation())

    @classmethod
    def roles_for(cls, action: str | None) -> Collection[Role]:
        return cls.operation_of(action).roles or cls.roles

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @cached_property
    def cursor(self) -> Cursor:
        return cast(Cursor, self.paginator)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if self.operation_of(self.action).is_upload:
            request.parsers = [MultiPartParser()]
        super().initial(request, *args, **kwargs)

    def checked(self, takes: type[Input]) -> dict[str, Any]:
        request = self.request
        is_query = request.method in ("GET", "HEAD")
        if request.query_params and not is_query:
            fault = f"A {request.method} takes no query. Send any fields in the body."
            raise ValidationError(dict.fromkeys(request.query_params, fault))
        sent = request.query_params if is_query else request.data
        given = takes(data=sent, context=self.get_serializer_context())
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)

    def serialize(self, output: Output, result: Any, many: bool = False) -> Any:
        return output(result, many=many, context=self.get_serializer_context()).data


class Resource(Routes):
    """Rows that can be listed and fetched, if `visible_to` the person."""

    serializer_class: Output
    filters: ClassVar[type[Paged]] = Paged
    # For rows that hold a document's pixels or text: the attribute with that document's id,
    # so that serving them is audited.
    document_id: ClassVar[str] = ""

    @classmethod
    def operation_of(cls, action: str | None) -> Operation:
        own = {"list": Operation(cls.filters, cls.serializer_class, many=True)}
        own["retrieve"] = Operation(gives=cls.serializer_class)
        return own.get(action or "") or super().operation_of(action)

    def get_queryset(self) -> QuerySet:
        return super().get_queryset().visible_to(self.user)  # type: ignore[attr-defined]

    def narrow(self, rows: QuerySet, **lookups: Any) -> QuerySet:
        return rows.filter(**lookups)

    def page(self, rows: QuerySet, limit: int, cursor: int = 0, **filters: Any) -> list[Any]:
        return self.cursor.fetch(self.request, self.narrow(rows, **filters), limit, cursor)

    def shown(self, rows: list[Any]) -> Iterable[Any]:
        """Called with the rows that are about to be served."""
        if self.document_id:
            record_seen(self.user, map(attrgetter(self.document_id), rows))
        return rows

    def list(self, request: Request) -> Response:
        rows = self.shown(self.page(self.get_queryset(), **self.checked(self.filters)))
        return self.get_paginated_response(self.serialize(self.serializer_class, rows, many=True))

    def retrieve(self, request: Request, **path: str) -> Response:
        found = self.get_object()
        self.checked(Input)
        [row] = self.shown([found])
        return Response(self.serialize(self.serializer_class, row))


IMAGE, ZIP, FILE = "image/*", "application/zip", "*/*"


def image_response(content: bytes) -> HttpResponse:
    return HttpResponse(content, content_type=imaging.media_type(content))
