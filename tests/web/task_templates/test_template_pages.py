import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from dropturk.jobs.actions.templating import spell_out, templates_on_offer
from dropturk.jobs.kinds import KINDS
from dropturk.jobs.kinds.stock import stock_template, word_transcription
from dropturk.jobs.models import Answer, Template
from tests.factories import make_page, picture
from tests.jobs.kinds.helpers import start_job


@pytest.fixture(autouse=True)
def _signed_in(client, manager):
    client.force_login(manager)


def create(client, kind="transcribe", **fields):
    return client.post(f"/templates/new/?kind={kind}", {"name": "Amounts"} | fields, follow=True)


def test_one_template_of_each_kind_is_there_from_the_start():
    assert [template.kind for template in templates_on_offer()] == [*KINDS, "fields"]


def test_a_manager_makes_a_template_with_an_example(client):
    photo = SimpleUploadedFile("photo.png", picture("12.50", (3200, 800)))
    create(client, allowed_characters="0-9.", flags=["blank"], images=[photo], captions="<b>Dot")

    template = Template.objects.get(name="Amounts")
    assert (template.allowed_characters, template.flags) == (".0123456789", ["blank"])
    assert Image.open(io.BytesIO(template.examples.get().image)).size == (640, 160)
    assert "&lt;b&gt;Dot" in client.get(f"/templates/{template.pk}/preview/").text


def test_a_copy_keeps_the_examples_that_were_not_removed(client):
    images = [SimpleUploadedFile(f"{text}.png", picture(text)) for text in "ab"]
    create(client, images=images)
    source = Template.objects.get(name="Amounts")
    fields = {"name": "Dates", "remove_1": "on", "caption_2": "Kept"}
    client.post(f"/templates/{source.pk}/copy/", fields)
    assert Template.objects.get(name="Dates").examples.get().caption == "Kept"
    assert source.examples.count() == 2


def test_a_running_job_keeps_the_version_it_started_with(client, dataset):
    make_page(dataset)
    job = start_job(dataset, instructions="Keep the capitals.")
    edit = f"/templates/{job.template.pk}/edit/"
    client.post(edit, {"instructions": "Use small letters."})

    assert "Keep the capitals." in client.get(f"/work/{job.pk}/").text
    assert templates_on_offer().get(name=job.template.name).instructions == "Use small letters."
    assert "newer version" in client.post(edit, {"instructions": "From a stale form."}).text


def test_an_archived_template_is_not_offered_until_restored(client):
    template = word_transcription()
    client.post(f"/templates/{template.pk}/archive/")
    assert template not in templates_on_offer()
    client.post(f"/templates/{template.pk}/archive/", {"restore": "yes"})
    assert template in templates_on_offer()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": "word  TRANSCRIPTION"}, "already a template"),
        ({"pattern": "(a"}, "missing )"),
        ({"allowed_characters": "一-龥"}, "at most 500"),
        ({"kind": "classify"}, "at least one flag"),
        ({"images": [SimpleUploadedFile("notes.png", b"not a picture")]}, "notes.png"),
    ],
)
def test_a_faulty_template_is_refused_and_what_was_typed_is_kept(client, fields, cause):
    page = create(client, instructions="Mind the dot.", **fields).text
    assert cause in page
    assert "Mind the dot." in page
    assert not Template.objects.filter(instructions="Mind the dot.").exists()


@given(st.text("ac-e09.é ", max_size=8))
def test_saving_the_allowed_characters_again_does_not_change_them(typed):
    assert spell_out(spell_out(typed)) == spell_out(typed)


@pytest.mark.parametrize("kind", KINDS)
def test_a_preview_hands_out_made_up_tasks_and_stores_nothing(client, kind):
    url = f"/templates/{stock_template(kind).pk}/preview/sync"
    [item, *_] = client.post(url, {"want": 1}, "application/json").json()["items"]
    replies = [{"lease": item["lease"], "text": "x"}]
    assert client.post(url, {"replies": replies}, "application/json").json()["receipts"]
    assert not Answer.objects.exists()


@pytest.mark.privacy
@pytest.mark.parametrize("path", ["", "new/", "{}/", "{}/edit/", "{}/preview/", "{}/archive/"])
def test_templates_are_for_managers(client, annotator, path):
    client.force_login(annotator)
    assert client.post(f"/templates/{path.format(word_transcription().pk)}").status_code == 403
