import pytest

from dropturk.datasets.models import Label, Split
from dropturk.registry.models import OcrModel
from dropturk.registry.serving import live_model
from dropturk.training import actions, comparing, running
from dropturk.training.models import Run
from tests.training.helpers import finished_run, labelled_page

WORDS = ["Total", "Date", "Balance", "12.50"] * 12


@pytest.mark.parametrize(
    ("texts", "asked", "is_ignored"),
    [
        (WORDS, "", False),
        ([word.upper() for word in WORDS], "", True),
        (["итого", "дата"] * 20, "", True),
        (["12.50", "VAT"] * 20, "", False),
        ([word.upper() for word in WORDS], "false", False),
        (WORDS, "true", True),
    ],
)
def test_a_run_ignores_case_if_asked_or_if_the_labels_have_only_one(
    client, engineer, dataset, tmp_path, texts, asked, is_ignored
):
    labelled_page(dataset, texts)
    client.force_login(engineer)
    form = {"datasets": dataset.pk, "minutes": 1, "seed": 0, "parent": live_model().pk}
    page = client.post("/training/new/", form | {"ignores_case": asked}, follow=True).text
    assert ("all in one case" in page) == (is_ignored and not asked)
    assert ("--ignore-case" in running._trainer(Run.objects.get(), tmp_path)["args"]) == is_ignored


def test_labels_in_capitals_do_not_count_against_a_model_that_reads_the_true_case(
    engineer, dataset, monkeypatch
):
    monkeypatch.setattr(comparing, "GENERAL_SET", comparing.GENERAL_SET / "01.txt")
    monkeypatch.setattr(comparing, "LANGUAGE_SET", comparing.LANGUAGE_SET / "fr.txt")
    labelled_page(dataset, WORDS, split=Split.TEST)
    for label in Label.objects.all():
        Label.objects.filter(pk=label.pk).update(text=label.text.upper())
    twin = OcrModel.objects.create(name="Twin")
    comparison = actions.start_comparison(engineer, twin, live_model(), [dataset])
    comparing.compare(comparison)
    comparison.refresh_from_db()
    assert comparison.result.challenger.accuracy == 1
    assert not comparison.misreadings.exists()


@pytest.mark.parametrize(
    ("steps", "advice"), [(250, "Train for up to 4 minutes"), (1000, "More labels would help")]
)
def test_the_page_says_whether_longer_would_help(client, engineer, dataset, steps, advice):
    run = finished_run(engineer, dataset, report={"steps": steps, "plan": {"most_steps": 1000}})
    client.force_login(engineer)
    page = client.get(f"/training/{run.pk}/").text
    assert f"{steps:,} of 1,000 planned" in page
    assert advice in page
