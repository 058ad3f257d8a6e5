"""Follows the steps in a Label Studio export's README, against a real server on loopback."""

import json
from pathlib import Path
from typing import Any

from benchmarks.load.label_studio import serving


def round_trip(venv: Path, export: Path) -> tuple[int, list[Any]]:
    """How many tasks' images the server then gives out, and its own export of the project."""
    local_files = {
        "LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED": "true",
        "LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT": str(export),
    }
    with serving(venv, local_files) as (http, _):
        settings = {"title": "Export", "label_config": (export / "config.xml").read_text()}
        project = http.post("/api/projects/", json=settings).raise_for_status().json()["id"]
        for folder in filter(Path.is_dir, export.iterdir()):
            storage = {"project": project, "path": str(folder)}
            http.post("/api/storages/localfiles/", json=storage).raise_for_status()
        tasks = json.loads((export / "tasks.json").read_text())
        http.post(f"/api/projects/{project}/import", json=tasks).raise_for_status()
        back = http.get(f"/api/projects/{project}/export?exportType=JSON").raise_for_status().json()
        images = [http.get(task["data"]["ocr"]) for task in back]
        return sum(image.headers["content-type"].startswith("image/") for image in images), back
