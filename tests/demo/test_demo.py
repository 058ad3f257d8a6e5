import pytest

from dropturk.accounts.models import User
from dropturk.base.errors import Refused
from dropturk.datasets.actions import create_dataset
from dropturk.demo.seeding import seed


@pytest.mark.privacy
def test_the_demo_adds_no_account_to_a_home_that_holds_real_data(db):
    create_dataset(User.objects.operator(), "Payslips")
    with pytest.raises(Refused, match="in real use"):
        seed()
    assert not User.objects.people().exists()
