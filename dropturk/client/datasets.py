import logging
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO, Literal

import msgspec

from dropturk.client.connection import FilePath
from dropturk.client.errors import ClientError, WorkFailed
from dropturk.client.jobs import Job
from dropturk.client.rows import Row, Work, polls
from dropturk.client.training import Run
from ocr_bridge.formats.names import files_under

logger = logging.getLogger("dropturk.client")


class Document(Work):
    route = "documents"

    name: str
    kind: str
    page_count: int


class Label(msgspec.Struct):
    crop: int
    text: str
    flag: str
    origin: str
    confidence: float
    labelled_at: datetime


class LabelImport(Work):
    route = "label-imports"


class Export(Work):
    route = "exports"

    format: str
    total: int
    sha256: str

    def save(self, to: FilePath) -> Path:
        """Download the zip."""
        return self._api.download(f"{self.path}/download", to)

    def extract(self, folder: FilePath) -> Path:
        """Download and unpack it. The folder must be new or empty, so that no two are mixed."""
        if Path(folder).exists() and any(Path(folder).iterdir()):
            raise ClientError(f"{folder} is not empty.")
        with (
            tempfile.TemporaryDirectory() as scratch,
            zipfile.ZipFile(self.save(Path(scratch, "export.zip"))) as archive,
        ):
            archive.extractall(folder)
        return Path(folder)


class Dataset(Row):
    route = "datasets"

    name: str
    privacy: str

    def upload(
        self,
        *paths: FilePath,
        kind: Literal["pages", "crops", "grouped"] = "pages",
        timeout: float | None = None,
    ) -> list[Document]:
        """Upload files or folders, wait until their words are cut, and return the new documents.

        Raises `WorkFailed` if any cannot be read. The others stay, and are never added twice.
        """
        before = {document.id for document in self.documents()}
        sent = [self._upload_one(Path(path), kind) for path in paths]
        for _ in polls(self.path, timeout):
            if not self._api.get(f"{self.path}/counts")["unfinished"]:
                break
        ours = {each.id: each for pk in sent for each in self.documents(upload=pk)}.values()
        if failed := [f"{each.name}: {each.message}" for each in ours if each.status == "failed"]:
            raise WorkFailed("\n".join(failed))
        for document in ours:
            if "Skipped" in document.message:
                logger.warning("%s: %s", document.name, document.message)
        return [each for each in ours if each.id not in before and each.kind != "archive"]

    def _upload_one(self, path: Path, kind: str) -> int:
        with opened_for_upload(path) as file:
            form = {"dataset": self.id, "kind": kind}
            return self._api.request("POST", "documents", data=form, files={"file": file})["id"]

    def documents(self, **filters: Any) -> Iterator[Document]:
        return Document.fetch_all(self._api, **{"limit": 1000} | filters, dataset=self.id)

    def labels(self, **filters: Any) -> Iterator[Label]:
        found = self._api.list("labels", **{"limit": 1000} | filters, dataset=self.id)
        return (msgspec.convert(fields, Label) for fields in found)

    def import_labels(self, *paths: FilePath, **options: Any) -> dict[str, int]:
        """Import label files, and count what became of their labels.

        If any row cannot go in, nothing is imported and `WorkFailed` lists the problems.
        """
        with ExitStack() as stack:
            files = [("files", stack.enter_context(opened_for_upload(Path(p)))) for p in paths]
            form = options | {"dataset": self.id}
            started = self._api.request("POST", LabelImport.route, data=form, files=files)
        upload = LabelImport.of(self._api, started).wait()
        report = self._api.get(f"{upload.path}/report")
        if report["changes_anything"] and not report["problems"]:
            self._api.post(f"{upload.path}/confirm")
            return self._api.get(f"{upload.wait().path}/report")["counts"]
        self._api.delete(upload.path)
        if report["problems"]:
            raise WorkFailed("\n".join(report["problems"]))
        return report["counts"]

    def start_job(
        self,
        pool: str | None,
        *,
        name: str = "",
        template: str = "",
        budget: Decimal | float | None = None,
        **settings: Any,
    ) -> Job:
        """Have the pool of this name label what has no label. With `None`, you label alone.

        `settings` are further fields of a new job, such as `overlap`, `target` and `limit`.
        """
        offered = self._api.get(f"{self.path}/workforces")
        pools = {each["name"]: each["pool"] for each in offered if each["pool"]}
        settings["pool"] = None if pool is None else id_of("pool", pool, pools)
        if template:
            rows = self._api.list("templates", is_archived=False)
            templates = {each["name"]: each["id"] for each in rows}
            settings["template"] = id_of("template", template, templates)
        job = self._api.post(
            "jobs", dataset=self.id, name=name or self.name, budget=budget, **settings
        )
        return Job.of(self._api, job)

    def jobs(self) -> Iterator[Job]:
        return Job.fetch_all(self._api, dataset=self.id)

    def export(self, format: str, *, timeout: float | None = None, **filters: Any) -> Export:  # noqa: A002
        """Make a snapshot of the labels and wait for it. `filters` are fields of a new export."""
        started = self._api.post("exports", datasets=[self.id], format=format, **filters)
        return Export.of(self._api, started).wait(timeout)

    def train(self, **settings: Any) -> Run:
        """Start a training run on its labels. `settings` are its fields, such as `minutes`."""
        return Run.of(self._api, self._api.post("runs", datasets=[self.id], **settings))


def id_of(kind: str, name: str, ids: dict[str, int]) -> int:
    if name not in ids:
        raise ClientError(f"There is no {kind} “{name}”. Choose from: {', '.join(ids) or 'none'}.")
    return ids[name]


@contextmanager
def opened_for_upload(path: Path) -> Iterator[tuple[str, BinaryIO]]:
    """A name and an open file. A folder becomes a zip of its files, less the hidden ones."""
    if not path.is_dir():
        with path.open("rb") as file:
            yield path.name, file
        return
    if not (members := sorted(filter(Path.is_file, files_under(path)))):
        raise ClientError(f"There are no files in {path}.")
    with tempfile.TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
            for member in members:
                archive.write(member, member.relative_to(path))
        yield f"{path.resolve().name}.zip", packed
