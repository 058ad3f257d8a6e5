from datetime import timedelta

from django.utils import timezone

from dropturk.datasets.models import Document, Label, Origin
from dropturk.training import drift
from tests.training.helpers import labelled_page


def donate(dataset, days_ago, wrong, words=200, is_sample=True, **options):
    page = labelled_page(dataset, ["Total"] * words, **options)
    page.crops.update(is_drift_sample=is_sample)
    Label.objects.filter(crop__page=page, crop__position__lt=wrong).update(text="Fatal")
    then = timezone.now() - timedelta(days_ago)
    Document.objects.filter(pk=page.document_id).update(created_at=then)


def test_a_fall_beyond_noise_raises_an_alert(client, engineer, dataset):
    donate(dataset, 14, wrong=10)
    donate(dataset, 0, wrong=50)
    assert drift.alert(drift.days()) == drift.Alert(recent=0.75, earlier=0.95)
    client.force_login(engineer)
    assert "drifted from 95.0% to 75.0%" in client.get("/models/production/").text


def test_a_small_dip_raises_none(dataset):
    donate(dataset, 14, wrong=10)
    donate(dataset, 0, wrong=15)
    assert drift.alert(drift.days()) is None
    assert [week.right for week in drift.weeks(drift.days())["Bundled"].values()] == [190, 185]


def test_only_sampled_words_typed_blind_count(dataset):
    donate(dataset, 0, wrong=2, words=2, is_sample=False)
    donate(dataset, 0, wrong=0, words=2, origin=Origin.MODEL)
    assert drift.days() == []
    assert drift.alert([]) is None
