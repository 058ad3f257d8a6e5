import pytest

from tests.fields.helpers import lab_template


@pytest.fixture
def template(manager):
    return lab_template(manager)
