import pytest

from dropturk.accounts.models import Role
from dropturk.scans.actions import add_scan
from tests.factories import make_user
from tests.samples import scan, upload


@pytest.fixture
def owner(db):
    return make_user(Role.SCAN_USER)


@pytest.fixture
def receipt(owner, background):
    content = scan("Corner Bakery\nDate 03/04/2026\nTotal 12.50")
    with background():
        added = add_scan(owner, upload("bakery.png", content))
    added.refresh_from_db()
    return added
