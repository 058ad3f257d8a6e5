import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="package")
def released(tmp_path_factory):
    """A folder with the release's home, backup, PostgreSQL dump and model, made by `writing`."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).parent / "5c7af5b/installation.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder
