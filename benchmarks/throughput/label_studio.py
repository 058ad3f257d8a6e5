"""The baseline's side: each answer is one request for the next task, and one to store it."""

from functools import partial
from pathlib import Path

import httpx

from benchmarks.load.installation import PostgreSQL, analyse
from benchmarks.load.label_studio import RESULT, image_links, project_of
from benchmarks.throughput.timing import ANNOTATORS, Figures, flat_out, median_milliseconds

OVERLAP = 3


def answer_one(http: httpx.Client, project: int) -> int:
    """The crop itself is not fetched, which is in Label Studio's favour."""
    task = http.get(f"/api/projects/{project}/next").raise_for_status().json()
    answer = {"result": [RESULT], "lead_time": 2, "project": project}
    http.post(f"/api/tasks/{task['id']}/annotations/", json=answer).raise_for_status()
    return 1


def measure(venv: Path | None, database: PostgreSQL, tasks: int, seconds: float) -> Figures:
    with project_of(image_links(tasks), venv, database) as project:
        people = [project.new_annotator() for _ in range(ANNOTATORS)]
        turns = [partial(answer_one, http, project.id) for http in people]
        path, servers = f"/api/projects/{project.id}/", (project.server_pid, database.pid)
        figures = flat_out("answers", turns, seconds, *servers) | {
            "tasks_created_per_s": tasks / project.import_seconds,
            "dashboard_ms": median_milliseconds(lambda: project.admin.get(path).raise_for_status()),
        }
        # What it takes for its labels to be checked by agreement, as ours are.
        project.admin.patch(path, json={"maximum_annotations": OVERLAP}).raise_for_status()
        analyse(project.database_url)
        return figures | flat_out("overlap", turns, seconds, *servers)
