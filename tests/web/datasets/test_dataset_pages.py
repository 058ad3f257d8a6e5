import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dropturk.accounts.privacy import Privacy
from tests.exports.helpers import labelled_page
from tests.factories import make_dataset, make_page, picture
from tests.jobs.crew import start
from tests.samples import zip_of
from tests.web.managing import url


@pytest.fixture(autouse=True)
def signed_in(client, manager):
    client.force_login(manager)


def test_a_job_is_offered_only_once_there_are_documents(client, dataset):
    assert "Start a job" not in client.get(url("datasets:detail", dataset)).text
    assert "no word to ask about" in client.get(url("jobs:new", dataset)).text
    make_page(dataset)
    assert "Start a job" in client.get(url("datasets:detail", dataset)).text


def test_labels_that_the_nda_hides_are_not_said_to_be_missing(client, manager, engineer):
    dataset = make_dataset(manager, engineer, privacy=Privacy.CONFIDENTIAL)
    labelled_page(dataset, "Total", uploader=engineer)
    page = client.get(url("review:search", dataset)).text
    assert "No labels that you may see" in page
    assert "No labels yet" not in page


def test_a_data_set_lists_its_jobs(client, dataset):
    make_page(dataset)
    job, _ = start(dataset)
    assert url("jobs:detail", job) in client.get(url("datasets:detail", dataset)).text


def test_a_file_sent_twice_is_kept_once_and_the_page_says_so(client, dataset):
    files = [SimpleUploadedFile(name, picture("Total")) for name in ("a.png", "b.png")]
    form = {"uploads": files, "kind": "pages"}
    page = client.post(url("datasets:upload", dataset), form, follow=True).text
    assert "1 file was here already" in page
    assert dataset.documents.count() == 1


@pytest.mark.parametrize("tab", ["datasets:detail", "review:search"])
def test_the_nda_is_asked_for_only_when_it_hides_something(client, manager, engineer, tab):
    dataset = make_dataset(manager, engineer, privacy=Privacy.CONFIDENTIAL)
    make_page(dataset, uploader=manager)
    assert "Read the NDA" not in client.get(url(tab, dataset)).text
    make_page(dataset, uploader=engineer)
    assert "Read the NDA" in client.get(url(tab, dataset)).text


def test_saving_stays_on_the_settings_unless_the_data_set_was_given_away(
    client, manager, engineer, dataset
):
    settings = url("datasets:settings", dataset)
    assert client.post(f"{settings}?save=staff", {"staff": manager.pk}).url == settings
    assert client.post(f"{settings}?save=staff", {"staff": engineer.pk}).url == url("datasets:list")


def test_the_list_counts_a_zips_files_and_not_the_zip(client, dataset, background):
    archive = SimpleUploadedFile("post.zip", zip_of({"a.png": b"1", "b.png": b"2"}))
    with background():
        client.post(url("datasets:upload", dataset), {"uploads": archive, "kind": "pages"})
    assert [row.files for row in client.get(url("datasets:list")).context["page"]] == [2]
