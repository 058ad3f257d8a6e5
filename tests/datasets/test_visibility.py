import pytest

from dropturk.accounts.models import Role
from dropturk.accounts.privacy import Privacy
from dropturk.base.errors import Refused
from dropturk.datasets.actions import create_dataset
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


def test_a_name_is_taken_whatever_its_case_or_spelling(manager):
    first = create_dataset(manager, "Ärzte")
    assert Dataset.objects.named(" a\u0308RZTE") == first
    with pytest.raises(Refused, match="already"):
        create_dataset(manager, "ärzte")
