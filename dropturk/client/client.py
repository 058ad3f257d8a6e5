import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from dropturk.client.connection import Connection, FilePath
from dropturk.client.datasets import Dataset
from dropturk.client.errors import ClientError
from dropturk.client.jobs import Job
from dropturk.client.scans import Scan
from dropturk.client.training import Run

DEFAULT_URL = "http://127.0.0.1:8000"


class Client(Connection):
    """A DropTurk server, by default the one in `DROPTURK_URL`, with the token `DROPTURK_TOKEN`."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        if not (token := token or os.environ.get("DROPTURK_TOKEN")):
            raise ClientError("Make a token on the API page, and put it in DROPTURK_TOKEN.")
        super().__init__(url or os.environ.get("DROPTURK_URL") or DEFAULT_URL, token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.http.close()

    def create_dataset(
        self, name: str, privacy: Literal["public", "internal", "confidential"] = "confidential"
    ) -> Dataset:
        return Dataset.of(self, self.post("datasets", name=name, privacy=privacy))

    def dataset(self, name_or_id: str | int) -> Dataset:
        if isinstance(name_or_id, int):
            return Dataset.fetch(self, name_or_id)
        if found := next(Dataset.fetch_all(self, name=name_or_id), None):
            return found
        raise ClientError(f"You have no data set named “{name_or_id}”.")

    def datasets(self) -> Iterator[Dataset]:
        return Dataset.fetch_all(self)

    def job(self, pk: int) -> Job:
        return Job.fetch(self, pk)

    def run(self, pk: int) -> Run:
        return Run.fetch(self, pk)

    def scan(self, pk: int) -> Scan:
        return Scan.fetch(self, pk)

    def read(
        self, path: FilePath, *, model: int | None = None, timeout: float | None = None
    ) -> Scan:
        """Upload a scan or photo and wait until it is read, by the serving model or by `model`."""
        with Path(path).open("rb") as file:
            form = {"model": model} if model else {}
            started = self.request("POST", "scans", data=form, files={"file": file})
        return Scan.of(self, started).wait(timeout)
