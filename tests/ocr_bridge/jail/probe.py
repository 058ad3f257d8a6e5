"""A service that does, inside the jail, whatever a test asks."""

import os
import pickle
import resource
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import BinaryIO


class Probe:
    def __init__(self):
        self.loaded_in = os.getpid()
        self.notes = []

    def attempt(self, action: str, target: str | int) -> str:
        actions = {
            "read": lambda: Path(target).read_bytes(),
            "list": lambda: list(Path(target).iterdir()),
            "write": lambda: Path(target).write_text("changed"),
            "truncate": lambda: os.truncate(target, 0),
            "delete": lambda: Path(target).unlink(),
            "chmod": lambda: Path(target).chmod(0o777),
            "tcp": lambda: socket.create_connection(("127.0.0.1", target), timeout=2),
            "unix": lambda: socket.socket(socket.AF_UNIX).connect(target),
            "signal": lambda: os.kill(target, 0),
            "run": lambda: subprocess.run([sys.executable, "-c", ""], check=True),
            "fork": lambda: os.fork() or os._exit(0),
            "lift": lambda: resource.setrlimit(resource.RLIMIT_AS, (-1, -1)),
        }
        try:
            actions[action]()
        except (PermissionError, ValueError):
            return "refused"
        return "allowed"

    def inheritance(self) -> tuple[dict[str, str], list[int], list[str]]:
        def is_open(descriptor):
            try:
                return bool(os.fstat(descriptor))
            except OSError:
                return False

        return dict(os.environ), list(filter(is_open, range(3, 256))), list(sys.modules)

    def pids(self) -> tuple[int, int]:
        return self.loaded_in, os.getpid()

    def note(self, text: str) -> list[str]:
        self.notes.append(text)
        return self.notes

    def copy(self, source: BinaryIO, out: BinaryIO) -> None:
        out.write(source.read())
        out.flush()

    def misbehave(self, how: str) -> object:
        return {
            "crash": os.abort,
            "hang": lambda: time.sleep(60),
            "hog": lambda: len(bytearray(2**30)),
            "flood": lambda: bytes(2**21),
            "raise": lambda: 1 / 0,
            "pickle": lambda: pickle.dumps(1),
        }[how]()
