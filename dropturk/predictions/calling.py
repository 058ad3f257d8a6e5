"""Requests to an endpoint: several at once, each with a limit on its time and its size."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import httpx
import msgspec

from dropturk.base.errors import Refused
from dropturk.base.text import transcription
from dropturk.predictions.models import Endpoint
from dropturk.predictions.protocols import PROTOCOLS, Image, Reply, Request

TIMEOUT_SECONDS = 60
LARGEST_BODY = 2**20
BUSY = (429, 502, 503, 504)


@dataclass
class Failure(Exception):
    description: str
    # The endpoint is away or overloaded, which says nothing about the image.
    is_outage: bool = False
    retry_after: int = 0
    # The start of the endpoint's own words, which may quote what it was sent.
    excerpt: str = ""


class Caller:
    """Keeps its connections open for the length of a `with`."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint, self.protocol = endpoint, PROTOCOLS[endpoint.model.engine]
        key = {"Authorization": self.protocol.authorization(endpoint.key)} if endpoint.key else {}
        self._client = httpx.AsyncClient(
            base_url=endpoint.url, headers=key, follow_redirects=False, timeout=None
        )
        self._runner = asyncio.Runner()
        self._greeting = self.protocol.greeting(endpoint)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._runner.run(self._client.aclose())
        self._runner.close()

    def ask(self, images: Sequence[Image]) -> list[Reply | Failure]:
        return self._runner.run(self._ask_all(images))

    async def _ask_all(self, images: Sequence[Image]) -> list[Reply | Failure]:
        if self._greeting:
            try:
                await self._post(self._greeting)
            except Failure as failure:
                return [failure] * len(images)
            self._greeting = None
        return await asyncio.gather(*map(self._ask_one, images))

    async def _ask_one(self, image: Image) -> Reply | Failure:
        try:
            body = await self._post(self.protocol.question(self.endpoint, image))
            return storable(self.protocol.reply(body))
        except Failure as failure:
            return failure
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return Failure("answered in another form than its protocol's")

    async def _post(self, request: Request) -> bytes:
        body = bytearray()
        try:
            async with (
                asyncio.timeout(TIMEOUT_SECONDS),
                self._client.stream("POST", request.path, json=request.body) as response,
            ):
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > LARGEST_BODY:
                        raise Failure("answered with more than a megabyte")
        except TimeoutError:
            raise Failure(f"did not answer in {TIMEOUT_SECONDS} seconds", is_outage=True) from None
        except httpx.HTTPError:
            raise Failure("could not be reached", is_outage=True) from None
        if response.is_success:
            return bytes(body)
        code, asked = response.status_code, response.headers.get("Retry-After", "")[:9]
        redirect = ", and redirects are not followed" if response.is_redirect else ""
        raise Failure(
            f"answered {code} {httpx.codes.get_reason_phrase(code)}{redirect}",
            is_outage=code in BUSY,
            retry_after=int(asked) if asked.isdecimal() else 0,
            excerpt=" ".join(body[:300].decode(errors="replace").split()),
        )


def storable(reply: Reply) -> Reply:
    """What cannot be a transcription, such as an essay, counts as no reading."""
    try:
        return Reply(transcription(reply.text), min(max(reply.confidence, 0.0), 1.0))
    except Refused:
        return Reply("")
