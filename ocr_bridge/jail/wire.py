"""What crosses the wall: length-prefixed MessagePack, checked against a type on arrival."""

import logging
import os
import socket
import struct
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec

from ocr_bridge.errors import BadFile, NotInstalled, OcrError

T = TypeVar("T")

LENGTH = struct.Struct("!Q")
MAX_FILES = 4
MAX_ERROR_CHARACTERS = 500
ERRORS = {error.__name__: error for error in (BadFile, NotInstalled, OcrError)}

log = logging.getLogger(__name__)


class Request(msgspec.Struct):
    method: str
    arguments: dict[str, Any]
    # The parameters that the descriptors sent along with this request stand for.
    files: list[str]


class Item(msgspec.Struct, tag=True):
    """One result. A path in it crosses as text."""

    value: msgspec.Raw

    @classmethod
    def of(cls, result: object) -> "Item":
        return cls(msgspec.Raw(msgspec.msgpack.encode(result, enc_hook=os.fspath)))

    def as_type(self, shape: type[T]) -> T:
        return msgspec.msgpack.decode(self.value, type=shape, dec_hook=_rebuild)


def _rebuild(kind: type, value: Any) -> object:
    return Path(value) if kind is Path else value


class Done(msgspec.Struct, tag=True):
    pass


class Failed(msgspec.Struct, tag=True):
    kind: str
    message: str
    trace: str = ""

    @classmethod
    def of(cls, error: Exception, unexpected: OcrError) -> "Failed":
        if isinstance(error, OcrError):
            kind = next(name for name, known in ERRORS.items() if isinstance(error, known))
            return cls(kind, str(error))
        trace = "".join(traceback.format_exception(error))
        return cls(type(unexpected).__name__, str(unexpected), trace)

    def throw(self) -> NoReturn:
        if self.trace:
            log.warning("A jailed process failed: %s", self.trace[-10_000:])
        line = "".join(c if c.isprintable() else " " for c in self.message[:MAX_ERROR_CHARACTERS])
        raise ERRORS.get(self.kind, OcrError)(line)


class TooLong(Exception):
    """The other side announced a message past the limit."""


def send(channel: socket.socket, message: object, descriptors: Sequence[int] = ()) -> None:
    body = msgspec.msgpack.encode(message)
    header = LENGTH.pack(len(body))
    if descriptors:
        socket.send_fds(channel, [header], descriptors)
    else:
        channel.sendall(header)
    channel.sendall(body)


def receive_request(channel: socket.socket) -> tuple[Request, list[int]]:
    header, descriptors, _, _ = socket.recv_fds(channel, LENGTH.size, MAX_FILES)
    if not header:
        raise EOFError
    body = _read(channel, LENGTH.unpack(header)[0])
    return msgspec.msgpack.decode(body, type=Request), descriptors


def receive_reply(channel: socket.socket, seconds: float, max_bytes: int) -> Item | Done | Failed:
    deadline = time.monotonic() + seconds
    (length,) = LENGTH.unpack(_read(channel, LENGTH.size, deadline))
    if length > max_bytes:
        raise TooLong
    return msgspec.msgpack.decode(_read(channel, length, deadline), type=Item | Done | Failed)


def _read(channel: socket.socket, length: int, deadline: float | None = None) -> bytearray:
    data = bytearray(length)
    rest = memoryview(data)
    while rest:
        if deadline is not None:
            if (seconds_left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            channel.settimeout(seconds_left)
        if not (count := channel.recv_into(rest)):
            raise EOFError
        rest = rest[count:]
    return data
