"""How bodies are read and written."""

from collections.abc import Iterable
from typing import Any

import msgspec
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

MAX_JSON_BYTES = 10 * 2**20


class JsonParser(BaseParser):
    """Bounded, and strict about what no database can hold: NaN and lone surrogates."""

    media_type = "application/json"

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        body = stream.read(MAX_JSON_BYTES + 1)
        if len(body) > MAX_JSON_BYTES:
            raise ParseError(f"The JSON is larger than the limit of {MAX_JSON_BYTES // 2**20} MB.")
        try:
            return msgspec.json.decode(body)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise ParseError(f"The body cannot be read: {error}") from error


class AnyAccept(DefaultContentNegotiation):
    """Each route has one kind of answer, so a client that asks for a PDF is not turned away."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: Any = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
