"""The fork server: a fresh interpreter that loads a service once and forks a child per cell.

It never sees a file or a request, so a child inherits nothing of the caller or of other children.
"""

import fcntl
import gc
import inspect
import os
import pkgutil
import select
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any, NoReturn

import msgspec

from ocr_bridge.errors import BadFile, OcrError
from ocr_bridge.jail import walls, wire


def main(control_descriptor: int) -> NoReturn:
    control = socket.socket(fileno=control_descriptor)
    request, _ = wire.receive_request(control)
    try:
        policy = msgspec.convert(request.arguments.pop("policy"), walls.Policy)
        service = _call(pkgutil.resolve_name(request.method), request.arguments)
        lock = walls.build(replace(policy, **getattr(service, "jail_needs", {})))
    except Exception as error:
        wire.send(control, wire.Failed.of(error, OcrError(f"The reader did not start: {error}")))
    else:
        gc.freeze()  # A collection in a child would copy every page that holds an object.
        wire.send(control, wire.Done())
        _serve(control, service, lock)
    os._exit(0)


def _serve(control: socket.socket, service: object, lock: Callable[[], None]) -> None:
    """Each child has a leash, a socket from the caller. When that closes, the child is killed."""
    children: dict[int, int] = {}
    while True:
        for ready in select.select([control.fileno(), *children], [], [])[0]:
            if ready in children:
                _kill(children.pop(ready))
                os.close(ready)
                continue
            message, descriptors, _, _ = socket.recv_fds(control, 1, 2)
            if not message:
                for pid in children.values():
                    _kill(pid)
                return
            channel, leash = descriptors
            if (pid := os.fork()) == 0:
                _be_child(channel, service, lock)
            children[leash] = pid
            os.close(channel)


def _kill(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def _be_child(descriptor: int, service: object, lock: Callable[[], None]) -> NoReturn:
    try:
        os.setsid()
        os.dup2(1, 2)  # Standard output leads nowhere, and now standard error does too.
        lock()
        os.closerange(3, descriptor)
        os.closerange(descriptor + 1, 1024)
        channel = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptor)
        while True:
            _answer(channel, service, *wire.receive_request(channel))
    finally:
        os._exit(0)


def _answer(
    channel: socket.socket, service: object, request: wire.Request, descriptors: list[int]
) -> None:
    last: wire.Done | wire.Failed = wire.Done()
    try:
        with ExitStack() as stack:
            files = {
                name: stack.enter_context(os.fdopen(descriptor, _mode(descriptor)))
                for name, descriptor in zip(request.files, descriptors, strict=True)
            }
            result = _call(getattr(service, request.method), request.arguments, **files)
            for item in result if isinstance(result, Iterator) else [result]:
                wire.send(channel, wire.Item.of(item))
    except MemoryError:
        last = wire.Failed("BadFile", "The file needs more memory than the limit allows.")
    except Exception as error:
        last = wire.Failed.of(error, BadFile("The file could not be read."))
    wire.send(channel, last)


def _call(function: Callable[..., Any], arguments: dict[str, Any], **files: object) -> Any:
    """Rebuild each argument as the type that the function's signature names."""
    parameters = inspect.signature(function).parameters
    typed = {
        name: msgspec.convert(value, parameters[name].annotation)
        for name, value in arguments.items()
    }
    return function(**typed, **files)


def _mode(descriptor: int) -> str:
    access = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE
    return {os.O_RDONLY: "rb", os.O_WRONLY: "wb", os.O_RDWR: "r+b"}[access]
