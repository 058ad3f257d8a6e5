"""Importing from the command line, where no worker need be running."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q, QuerySet

from dropturk.accounts.models import User
from dropturk.accounts.privacy import Privacy
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.work import UNFINISHED, perform
from dropturk.datasets import audited, cutting
from dropturk.datasets.actions import create_dataset, give_dataset
from dropturk.datasets.models import Dataset, Document, Unit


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


def dataset_for_import(name: str, privacy: str | None, unit: str | None, owner: User) -> Dataset:
    """A data set that nobody has been given, as a new one is, goes to the owner."""
    operator = User.objects.operator()
    dataset = Dataset.objects.named(name) or create_dataset(
        operator, name, privacy or Privacy.CONFIDENTIAL, unit or Unit.WORDS
    )
    if privacy and privacy != dataset.privacy:
        raise Refused(f"“{dataset}” is {dataset.privacy}, not {privacy}. Nothing was imported.")
    if unit and unit != dataset.unit:
        raise Refused(f"“{dataset}” is cut into {dataset.unit}, not {unit}. Nothing was imported.")
    if not owner.is_operator and not dataset.staff.exists():
        give_dataset(operator, dataset, [owner])
    return dataset


@transaction.atomic
def adopt(dataset: Dataset, documents: Iterable[int], owner: User) -> None:
    """Name the uploader of files that were imported with none, and of those in their zips."""
    operator = User.objects.operator()
    ownerless = set(dataset.documents.filter(uploader=operator).values_list("pk", flat=True))
    for pk in ownerless.intersection(documents):
        members = Document.objects.filter(Q(pk=pk) | Q(archive=pk), uploader=operator)
        members.update(uploader=owner)
        record(operator, audited.NAMED_UPLOADER, Document(pk=pk), uploader=owner.pk)


def why_unseen(dataset: Dataset, owner: User) -> str | None:
    """What keeps people from files that were just imported, and how to mend it."""
    if not owner.is_operator:
        if Document.objects.visible_to(owner).filter(dataset=dataset, uploader=owner).exists():
            return None
        return (
            f"{owner.email} cannot see these files until they are a manager or an engineer who has "
            f"been given “{dataset}” on its Settings page."
        )
    readers = (Dataset.objects.readable_by(person) for person in dataset.staff.all())
    if not User.objects.people().exists() or any(each.contains(dataset) for each in readers):
        return None  # With no account yet, the first admin will own them.
    return (
        "Nobody can see these files yet, because there are several accounts and none was named. "
        "Run the same command again with --owner EMAIL."
    )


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
