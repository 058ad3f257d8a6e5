import hashlib
from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import IntegrityError, transaction

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy, barrier
from dropturk.audit.actions import record
from dropturk.base.errors import Refused
from dropturk.base.files import require_within_limit, storing
from dropturk.base.text import file_name
from dropturk.base.work import Status
from dropturk.datasets import audited
from dropturk.datasets.file_types import is_zip
from dropturk.datasets.models import BROWSING_ROLES, Dataset, Document, Unit, tidy_name


def require_given(actor: User, dataset: Dataset) -> None:
    if not Dataset.objects.given_to(actor).contains(dataset):
        raise PermissionDenied("This data set has not been given to you.")


def require_unexpired(dataset: Dataset) -> None:
    if dataset.has_expired:
        raise Refused(f"“{dataset}” has expired.")


def routing_barrier(user: User, dataset: Dataset) -> str | None:
    """Why this person may not show the data set to others: nobody shares what they may not see."""
    if not Dataset.objects.partly_hidden_from(user).contains(dataset):
        return None
    reason = barrier(dataset.privacy, user=user) or "It has not been given to you."
    return f"“{dataset}” holds documents that you may not see. {reason}"


def require_sees_all(actor: User, dataset: Dataset) -> None:
    if reason := routing_barrier(actor, dataset):
        raise Refused(reason)


def require_steward(actor: User, dataset: Dataset) -> None:
    """Its class, its staff and what stays in it are for its managers and for admins to decide."""
    if not actor.has_role(Role.ADMIN):
        actor.require(Role.MANAGER)
        require_given(actor, dataset)
        require_sees_all(actor, dataset)


@transaction.atomic
def create_dataset(
    actor: User, name: str, privacy: str = Privacy.CONFIDENTIAL, unit: str = Unit.WORDS
) -> Dataset:
    actor.require(*BROWSING_ROLES)
    name = tidy_name(name)
    if not name.isprintable() or not 0 < len(name) <= 100:
        raise Refused("A data set needs a name of up to 100 characters.")
    if Dataset.objects.named(name):
        raise Refused(f"There is already a data set named “{name}”.")
    dataset = Dataset.objects.create(name=name, privacy=Privacy(privacy), unit=Unit(unit))
    if not actor.is_operator:
        dataset.staff.add(actor)
    record(actor, audited.CREATED_DATASET, dataset, privacy=privacy)
    return dataset


@transaction.atomic
def set_unit(actor: User, dataset: Dataset, unit: str) -> None:
    """Choose what the files that are added from now on are cut into."""
    require_steward(actor, dataset)
    if Dataset.objects.filter(pk=dataset.pk).exclude(unit=unit).update(unit=Unit(unit)):
        record(actor, audited.SET_UNIT, dataset, unit=unit)


@transaction.atomic
def give_dataset(actor: User, dataset: Dataset, staff: Iterable[User]) -> None:
    """Set which managers and engineers work on it. Its class still decides what they see."""
    require_steward(actor, dataset)
    ids = sorted(person.pk for person in staff)
    dataset.staff.set(ids)
    record(actor, audited.GAVE_DATASET, dataset, staff=ids)


@transaction.atomic
def adopt_operator_documents(first_admin: User) -> None:
    """What was imported before there was any account belongs to whoever then set one up."""
    operator = User.objects.operator()
    for dataset in Dataset.objects.filter(staff=None):
        give_dataset(operator, dataset, [first_admin])
    Document.objects.filter(uploader=operator).update(uploader=first_admin)


def add_document(
    actor: User,
    dataset: Dataset,
    file: File,
    kind: str = Document.Kind.PAGES,
    owner: User | None = None,
) -> tuple[Document, bool]:
    """Store a file and queue it for cutting. Also says whether it was new to the data set."""
    require_given(actor, dataset)
    require_unexpired(dataset)
    return store_document(actor, dataset, file, kind, owner or actor)


def store_document(
    actor: User,
    dataset: Dataset,
    file: File,
    kind: str,
    owner: User,
    archive: Document | None = None,
) -> tuple[Document, bool]:
    name = file_name(file.name or "")
    require_within_limit(file)
    if kind == Document.Kind.PAGES and is_zip(name):
        kind = Document.Kind.ARCHIVE
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    key = {"dataset": dataset, "sha256": digest.hexdigest()}
    if known := Document.objects.filter(**key).first():
        if known.status == Status.FAILED:
            # It may have failed because it was sent as the wrong kind.
            if not any(part.exists() for part in (known.crops, known.pages, known.members)):
                Document.objects.filter(pk=known.pk).update(kind=kind)
            known.restart()
            known.refresh_from_db()
        # A zip is not unpacked again, so that a file which was withdrawn from it stays away.
        for member in known.members.current().filter(status=Status.FAILED):
            member.restart()
        return known, False

    document = Document(uploader=owner, name=name, kind=kind, archive=archive, **key)
    try:
        with storing(document.file, file):
            document.save()
            record(actor, audited.UPLOADED_DOCUMENT, document, dataset=dataset.pk)
            document.enqueue()
    except IntegrityError:  # The same file, sent twice at once.
        return Document.objects.get(**key), False
    return document, True
