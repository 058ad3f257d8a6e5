"""What the demo needs before anyone can sign in. `sample_data` adds the rest while it serves."""

import secrets
from decimal import Decimal

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.core.cache import cache
from django.db import transaction

from dropturk.accounts.actions import publish_nda, set_roles, sign_nda
from dropturk.accounts.models import Role, User
from dropturk.accounts.pools import add_members, create_pool
from dropturk.base.errors import Refused
from dropturk.base.work import UNFINISHED
from dropturk.datasets.actions import create_dataset, give_dataset
from dropturk.datasets.models import Dataset, Document
from dropturk.scans.donating import start_programme
from dropturk.scans.models import Scan
from dropturk.web.home.views import DEMO_UNFINISHED

NDA = (
    "This is a sample agreement for the demo, and binds nobody.\n\n"
    "I will use what I see in confidential jobs only to transcribe it. "
    "I will not copy it, keep it, or tell anyone about it."
)


def email_of(role: Role) -> str:
    return f"{role.value.replace('_', '-')}@example.com"


def password() -> str:
    """Made for this home, and kept there so that every start can print it."""
    return (settings.HOME / "demo-password").read_text()


def is_unfinished() -> bool:
    return DEMO_UNFINISHED in cache


@transaction.atomic
def begin() -> None:
    """Give an empty home its accounts, or take up an earlier start. No worker may be running."""
    password_file = settings.HOME / "demo-password"
    if not (User.objects.people().exists() or Dataset.objects.exists()):
        password_file.touch(mode=0o600)
        password_file.write_text(secrets.token_hex(6))
        set_up_team()
    elif not password_file.exists():
        raise Refused(f"{settings.HOME} is in real use. Give the demo another DROPTURK_HOME.")
    elif is_unfinished():
        # Otherwise each would wait a minute for the worker that was stopped.
        for model in (Document, Scan):
            for work in model.objects.filter(status__in=UNFINISHED):
                work.restart()


def set_up_team() -> None:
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
    start_programme(manager, pool)
    # The cache is a table, so this is stored, and later removed, with the rows that it is about.
    cache.set(DEMO_UNFINISHED, (dataset.pk, pool.pk), timeout=None)
