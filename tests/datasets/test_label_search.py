import pytest

from dropturk.datasets import summaries
from dropturk.datasets.models import Document
from dropturk.jobs.reports.search import labels_in
from tests.exports.helpers import labelled_page

TEXTS = ["Größe", "Коми", "5*[3]?", "50%", "plain"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [("GRÖ", "Größe"), ("кОМ", "Коми"), ("*[3]?", "5*[3]?"), ("?", "5*[3]?"), ("%", "50%")],
)
def test_any_script_is_found_in_any_case_and_signs_are_plain_text(dataset, typed, found):
    labelled_page(dataset, *TEXTS)
    for _ in "before it has a summary", "after":
        assert [label.text for label in labels_in(Document.objects.all(), typed)] == [found]
        summaries.write_missing()
