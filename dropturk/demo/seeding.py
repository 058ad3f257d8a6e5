import secrets
from decimal import Decimal

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.files.base import ContentFile
from django.db import transaction

from dropturk.accounts.actions import publish_nda, set_roles, sign_nda
from dropturk.accounts.models import Role, User
from dropturk.accounts.pools import add_members, create_pool
from dropturk.base.errors import Refused
from dropturk.base.work import perform
from dropturk.datasets import cutting
from dropturk.datasets.actions import add_document, create_dataset, give_dataset
from dropturk.datasets.models import Crop, Dataset, Document
from dropturk.demo.history import add_history
from dropturk.demo.receipts import Receipt, receipt
from dropturk.jobs.actions import create_job
from dropturk.jobs.kinds.stock import word_transcription
from dropturk.scans.actions import add_scan
from dropturk.scans.donating import start_programme

RECEIPTS, SCANS = 20, 3
NDA = (
    "This is a sample agreement for the demo, and binds nobody.\n\n"
    "I will use what I see in confidential jobs only to transcribe it. "
    "I will not copy it, keep it, or tell anyone about it."
)


def email_of(role: Role) -> str:
    return f"{role.value.replace('_', '-')}@example.com"


def password() -> str:
    """Made for this home, and kept there so that every start can print it."""
    path = settings.HOME / "demo-password"
    if not path.exists():
        path.touch(mode=0o600)
        path.write_text(secrets.token_hex(6))
    return path.read_text()


@transaction.atomic
def seed() -> None:
    """Fill an empty home. All or nothing, so an interrupted first start begins again."""
    if User.objects.people().exists() or Dataset.objects.exists():
        if not (settings.HOME / "demo-password").exists():
            raise Refused(f"{settings.HOME} is in real use. Give the demo another DROPTURK_HOME.")
        return
    hashed = make_password(password())
    people = {
        role: User.objects.create(
            email=email_of(role), name=f"Demo {role.label.lower()}", roles=[role], password=hashed
        )
        for role in Role
    }
    manager = people[Role.MANAGER]
    nda = publish_nda(people[Role.ADMIN], NDA)
    for role in (Role.ANNOTATOR, Role.MANAGER, Role.ENGINEER):
        sign_nda(people[role], nda, people[role].name)
    pool = create_pool(manager, "Contractors under NDA", pay_per_answer=Decimal("0.01"))
    # So that a visitor who came in as the manager can try the workbench.
    set_roles(people[Role.ADMIN], manager, [Role.MANAGER, Role.ANNOTATOR])
    add_members(manager, pool, [people[Role.ANNOTATOR], manager])

    dataset = create_dataset(manager, "Sample receipts")
    give_dataset(manager, dataset, [manager, people[Role.ENGINEER]])
    truth: dict[int, str] = {}
    for number in range(1, RECEIPTS + 1):
        truth |= add_receipt(manager, dataset, receipt(number))
    job = create_job(
        manager, dataset, word_transcription(), pool, name="Receipt words", budget=Decimal(20)
    )
    add_history(job, truth)

    start_programme(manager, pool)
    for number in range(RECEIPTS + 1, RECEIPTS + SCANS + 1):
        sample = receipt(number)
        add_scan(people[Role.SCAN_USER], ContentFile(sample.jpeg, sample.name))


def add_receipt(manager: User, dataset: Dataset, sample: Receipt) -> dict[int, str]:
    """Cut it now, and return what each crop really says, for the simulated workers to type."""
    document, _ = add_document(manager, dataset, ContentFile(sample.jpeg, sample.name))
    perform(Document, document.pk, cutting.cut)
    return {crop.pk: printed_text(crop, sample) or crop.reading for crop in document.crops.all()}


def printed_text(crop: Crop, sample: Receipt) -> str:
    assert crop.box
    left, top, right, bottom = crop.box
    return " ".join(
        word.text
        for word in sample.words
        if 2 * left < word.box[0] + word.box[2] < 2 * right
        and 2 * top < word.box[1] + word.box[3] < 2 * bottom
    )
