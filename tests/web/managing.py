"""What the tests of the manager's pages share."""

import csv
import io

from django.urls import reverse

from dropturk.jobs.models import Task
from tests.factories import make_page
from tests.jobs.crew import answer, start


def url(name, *rows):
    return reverse(name, args=[row.pk for row in rows])


def downloaded(response):
    assert response["Content-Disposition"].endswith('.csv"')
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def disputed_job(dataset, readings=("Total",), typed=("Tota1", "T0tals"), **options):
    """A job whose every word two workers have answered differently."""
    make_page(dataset, readings, confidence=0.2, uploader=options.pop("uploader", None))
    job, workers = start(dataset, 2, overlap=2, pauses_workers=False, **options)
    for worker, text in zip(workers, typed, strict=True):
        answer(worker, job, text, count=len(readings), milliseconds=2000)
    assert job.tasks.filter(state=Task.State.REVIEW).count() == len(readings)
    return job, workers
