"""Importing from the command line, where no worker need be running."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.base.work import UNFINISHED, perform
from dropturk.datasets import cutting
from dropturk.datasets.actions import create_dataset
from dropturk.datasets.models import Dataset, Document


def owner_of_import(email: str | None) -> User:
    """The named person; or the only one there is; or else the operator."""
    people = User.objects.people().filter(is_active=True)
    if email:
        if not (named := people.filter(email__iexact=email).first()):
            raise Refused(f"There is no account for {email}.")
        return named
    return people.get() if people.count() == 1 else User.objects.operator()


def dataset_named(name: str) -> Dataset:
    if dataset := Dataset.objects.named(name):
        return dataset
    known = ", ".join(Dataset.objects.order_by("name").values_list("name", flat=True))
    raise Refused(f"There is no data set named “{name}”. There are: {known or 'none'}.")


def dataset_for_import(name: str, privacy: str | None, owner: User) -> Dataset:
    dataset = Dataset.objects.named(name)
    if dataset is None:
        dataset = create_dataset(User.objects.operator(), name, privacy or Privacy.CONFIDENTIAL)
        if not owner.is_operator:
            dataset.staff.add(owner)
    elif privacy and privacy != dataset.privacy:
        raise Refused(f"“{dataset}” is {dataset.privacy}, not {privacy}. Nothing was imported.")
    return dataset


def cut_here(documents: QuerySet[Document]) -> Iterator[int]:
    """Cut on every core, beside any running worker, and yield how many files are left."""
    unfinished = documents.filter(status__in=UNFINISHED).values_list("pk", flat=True)
    threads = ThreadPoolExecutor(settings.CORES)
    try:
        while waiting := list(unfinished.order_by("pk")):
            for left, _ in enumerate(threads.map(cut_one, waiting), 1):
                yield len(waiting) - left
            if unfinished.filter(pk__in=waiting[-100:]).exists():
                time.sleep(0.2)  # A worker has it.
    finally:
        threads.shutdown(cancel_futures=True)


def cut_one(document_id: int) -> None:
    try:
        perform(Document, document_id, cutting.cut)
    finally:
        connection.close()
