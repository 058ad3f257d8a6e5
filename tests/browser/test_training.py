from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.datasets.models import Split
from dropturk.jobs.models import JobTotals
from tests.browser.journey import TRAINING_PATIENCE_MS
from tests.factories import make_dataset, make_page, make_user
from tests.jobs import crew
from tests.training.helpers import finished_run, labelled_page, scored, worse_files, zipped


def test_an_uploaded_model_is_compared_overruled_and_rolled_back(server, open_page, check_page):
    engineer = make_user(Role.ENGINEER)
    page = labelled_page(make_dataset(engineer), ["Total", "Date", "12.50"], split=Split.TEST)
    page.crops.update(is_drift_sample=True)
    browser = open_page(server, engineer)
    browser.on("dialog", lambda dialog: dialog.accept())

    browser.goto("/models/upload/")
    browser.get_by_label("Name").fill("Swapped vowels")
    upload = {
        "name": "m.zip",
        "mimeType": "application/zip",
        "buffer": zipped(worse_files()).read(),
    }
    browser.get_by_label("Model folder").set_input_files(upload)
    browser.get_by_role("button", name="Upload").click()
    browser.get_by_role("link", name="Compare", exact=True).click()
    browser.get_by_role("button", name="Compare").click()
    browser.get_by_role("link", name="Broken (2)").click(timeout=TRAINING_PATIENCE_MS)
    expect(browser.get_by_role("cell", name="Totel")).to_be_visible()
    check_page(browser, "comparison")

    browser.get_by_role("link", name="Roll out").click()
    expect(browser.get_by_text("label 197 more")).to_be_visible()
    check_page(browser, "model")
    browser.get_by_role("button", name="Make it live anyway").click()
    browser.get_by_role("button", name="Go back to").click()
    expect(browser.get_by_text("Swapped vowels is out of service")).to_be_visible()
    browser.get_by_role("link", name="Accuracy in production").click()
    expect(browser.locator("data-chart canvas")).to_be_visible()


def test_a_job_under_way_offers_to_retrain_and_reread(server, open_page, check_page):
    person = make_user(Role.ENGINEER, Role.MANAGER)
    make_page(dataset := make_dataset(person))
    job, _ = crew.start(dataset)
    JobTotals.objects.filter(job=job).update(tasks=5000, done=1200, confidence=1194)
    browser = open_page(server, person)
    browser.goto(f"/jobs/{job.pk}/")
    expect(browser.get_by_text("re-read the 3,800 words that are left")).to_be_visible()
    check_page(browser, "job-offers-retraining")
    browser.get_by_role("link", name="Retrain and re-read").click()
    expect(browser.get_by_label("Have the new model re-read")).to_be_checked()
    check_page(browser, "run-that-rereads")

    scored(run := finished_run(person, dataset, rereads=True))
    browser.goto(f"/training/{run.pk}/")
    expect(browser.get_by_text(f"{dataset} is read by Bundled.")).to_be_visible()
    browser.get_by_role("link", name="Change this").click()
    browser.get_by_role("button", name="Use this model").click()
    expect(browser.get_by_text(f"now reads {dataset}")).to_be_visible()
    browser.goto(f"/training/{run.pk}/")
    expect(browser.get_by_text(f"{dataset} is read by this model.")).to_be_visible()
    check_page(browser, "run-that-reread")
