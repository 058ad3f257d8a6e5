import pytest

from dropturk.accounts.models import Role, User
from dropturk.accounts.privacy import Privacy
from dropturk.datasets.actions import adopt_operator_documents, create_dataset
from dropturk.datasets.models import Dataset, Document
from tests.factories import make_dataset, make_page, make_user, sign_nda

pytestmark = pytest.mark.privacy


def sees(user, page):
    return Document.objects.visible_to(user).contains(page.document)


def test_a_data_set_is_confidential_unless_told_otherwise(manager):
    assert create_dataset(manager, "Payslips").privacy == Privacy.CONFIDENTIAL


def test_confidential_documents_open_to_staff_only_under_the_nda(manager, engineer):
    page = make_page(
        make_dataset(manager, engineer, privacy=Privacy.CONFIDENTIAL), uploader=manager
    )
    assert sees(manager, page), "whoever uploaded it"
    assert not sees(engineer, page)
    sign_nda(engineer)
    assert sees(engineer, page)


@pytest.mark.parametrize("privacy", Privacy)
def test_no_role_opens_a_data_set_that_was_not_given(manager, privacy):
    page = make_page(make_dataset(manager, privacy=privacy))
    stranger = make_user(*Role, signed=True)
    assert not sees(stranger, page)
    assert Dataset.objects.visible_to(stranger).exists(), "an admin sees that it exists"


def test_the_first_admin_adopts_what_was_imported_before_any_account(db):
    operator = User.objects.operator()
    page = make_page(create_dataset(operator, "My scans"), uploader=operator)
    admin = make_user(*Role)
    adopt_operator_documents(admin)
    assert sees(admin, page)
    assert Dataset.objects.given_to(admin).exists()
