import pytest

from dropturk.datasets.models import Label
from dropturk.jobs.reports.search import matching
from tests.exports.helpers import labelled_page

TEXTS = ["Größe", "Коми", "5*[3]?", "50%", "plain"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [("GRÖ", "Größe"), ("кОМ", "Коми"), ("*[3]?", "5*[3]?"), ("?", "5*[3]?"), ("%", "50%")],
)
def test_any_script_is_found_in_any_case_and_signs_are_plain_text(dataset, typed, found):
    labelled_page(dataset, *TEXTS)
    assert [label.text for label in matching(Label.objects.all(), typed)] == [found]
