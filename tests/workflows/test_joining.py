import pytest

from dropturk.accounts.invitations import first_admin_invitation, invite
from dropturk.accounts.models import Role, User
from dropturk.datasets.actions import create_dataset
from dropturk.datasets.models import Dataset, Document
from dropturk.workflows.joining import join
from tests.factories import make_page


@pytest.mark.privacy
def test_only_the_first_admin_adopts_what_was_imported_before_any_account(db):
    operator = User.objects.operator()
    page = make_page(create_dataset(operator, "My scans"), uploader=operator)
    first = join(first_admin_invitation(), "First", "a long password", "first@example.com")
    make_page(create_dataset(operator, "Later scans"), uploader=operator)
    second = join(invite(first, "second@example.com", Role.values), "Second", "a long password")

    assert Document.objects.visible_to(first).get() == page.document
    assert Dataset.objects.given_to(first).count() == 1
    assert not Document.objects.visible_to(second).exists()
