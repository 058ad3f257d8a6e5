"""The files that an operator's paths stand for: files, folders and S3 prefixes."""

import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from dropturk.base.errors import Refused
from dropturk.base.text import file_name
from dropturk.datasets.file_types import skip_reason
from ocr_bridge.formats import readers
from ocr_bridge.formats.names import files_under


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    open: Callable[[], IO[bytes]]
    skipped: str | None = None


def sources_at(location: str) -> list[Source]:
    path = Path(location)
    if location.startswith("s3://"):
        found = s3_objects(location)
    elif path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        found = [local(str(file.relative_to(path)), file) for file in files]
    elif path.is_file():
        return [local(path.name, path)]
    else:
        raise Refused(f"There is no file or folder at {location}.")
    return [Source(source.name, source.open, skip_reason(source.name)) for source in found]


def label_files_at(location: Path) -> Source:
    """A file as it is, or the label files in a folder as one zip."""
    if location.is_file():
        return local(location.name, location)
    found = files_under(location)
    if not any(map(readers.holds_labels, found)):
        raise Refused(f"There are no label files in {location}.")
    files = [file for file in found if readers.holds_labels(file) or file.name == "card.json"]
    sources = [local(str(file.relative_to(location)), file) for file in files]
    return zipped(location.absolute().name, sources)


def local(name: str, path: Path) -> Source:
    return Source(name, lambda: path.open("rb"))


def s3_objects(url: str) -> list[Source]:
    """Credentials and the endpoint come from the usual AWS settings."""
    import boto3  # Slow to load, and most imports are local.
    from botocore.exceptions import BotoCoreError, ClientError

    bucket, _, prefix = url.removeprefix("s3://").partition("/")
    folder = prefix[: prefix.rfind("/") + 1]

    @contextmanager
    def plain_errors() -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError) as error:
            raise Refused(f"{url} could not be read: {error}") from error

    def download(key: str) -> IO[bytes]:
        copy = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
        with plain_errors():
            client.download_fileobj(bucket, key, copy)
        copy.seek(0)
        return copy

    with plain_errors():
        client = boto3.client("s3")
        listing = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        keys = [entry["Key"] for page in listing for entry in page.get("Contents", [])]
    return [
        Source(key.removeprefix(folder), partial(download, key))
        for key in keys
        if not key.endswith("/")
    ]


def zipped(name: str, sources: Iterable[Source]) -> Source:
    """Many small files as one. The same files give the same bytes, so a repeat is noticed."""

    def build() -> IO[bytes]:
        bundle = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
        with zipfile.ZipFile(bundle, "w") as archive:
            for source in sources:
                undated = zipfile.ZipInfo(file_name(source.name))
                with source.open() as content, archive.open(undated, "w") as member:
                    shutil.copyfileobj(content, member)
        bundle.seek(0)
        return bundle

    return Source(f"{name}.zip", build)
