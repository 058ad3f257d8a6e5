"""A typed client for the API. It needs neither Django's settings nor a database."""

from dropturk.client.client import Client
from dropturk.client.datasets import Dataset, Document, Export, Label
from dropturk.client.errors import ApiError, ClientError, WorkFailed
from dropturk.client.jobs import Job, Progress
from dropturk.client.scans import Scan, ScanPage, Word
from dropturk.client.training import Run

__all__ = [
    "ApiError",
    "Client",
    "ClientError",
    "Dataset",
    "Document",
    "Export",
    "Job",
    "Label",
    "Progress",
    "Run",
    "Scan",
    "ScanPage",
    "Word",
    "WorkFailed",
]
