import zipfile

from playwright.sync_api import expect

from dropturk.accounts.models import Role
from dropturk.datasets.models import Dataset, Unit
from tests.factories import make_dataset, make_page, make_user

BOXES = b"6,8,190,8,190,44,6,44,=1+1\n6,64,190,64,190,100,6,100,0012\n"


def test_labels_go_in_through_a_preview_and_come_out_the_same(server, open_page, check_page):
    engineer = make_user(Role.ENGINEER)
    dataset = make_dataset(engineer)
    scan = make_page(dataset, ["=1+1", "0012"])
    page = open_page(server, engineer)

    page.goto(f"/datasets/{dataset.pk}/import-labels/")
    name = scan.document.name.replace(".png", ".txt")
    files = [{"name": each, "mimeType": "text/plain", "buffer": BOXES} for each in (name, "x.txt")]
    page.get_by_label("Label files").set_input_files(files)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("there is no image named x")).to_be_visible()
    check_page(page, "label-preview")
    page.get_by_role("button", name="Import as labels").click()
    page.get_by_text("The import is done").wait_for()

    page.get_by_role("link", name="Exports").click()
    page.get_by_role("link", name=dataset.name, exact=True).click()
    page.get_by_label("ICDAR 2015").check()
    check_page(page, "export-form")
    page.get_by_role("button", name="Start the export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    check_page(page, "export")
    archive = zipfile.ZipFile(download.value.path())
    assert [archive.read(name) for name in archive.namelist() if "/gt_img_" in name] == [BOXES]


def test_lines_are_shown_whole_and_erasing_asks_first(server, open_page, check_page):
    manager = make_user(Role.MANAGER)
    dataset = make_dataset(manager)
    Dataset.objects.filter(pk=dataset.pk).update(unit=Unit.LINES)
    dataset.refresh_from_db()
    first, second = (make_page(dataset, ["Dear Sir,", "thank you"]) for _ in range(2))
    page = open_page(server, manager)

    page.goto(f"/datasets/documents/{first.document_id}/")
    expect(page.get_by_role("img", name="Line crop")).to_have_count(2)
    check_page(page, "document-lines")
    page.get_by_role("link", name="Next document").click()
    expect(page.get_by_role("heading", name=second.document.name)).to_be_visible()
    page.get_by_role("link", name="Withdraw").click()
    expect(page.get_by_text("1 file, 1 page and 2 lines")).to_be_visible()
    check_page(page, "withdraw")
    page.get_by_role("button", name="Withdraw for good").click()
    expect(page.get_by_text("The document is withdrawn")).to_be_visible()

    page.get_by_role("link", name="Settings").click()
    check_page(page, "dataset-settings")
    page.get_by_label("Remove everything on").fill("2020-01-01T00:00")
    page.get_by_role("button", name="Set the expiry").click()
    expect(page.get_by_role("heading", name="Erase everything now?")).to_be_visible()
    check_page(page, "expiry")
    page.get_by_role("button", name="Erase it now").click()
    expect(page.get_by_text("Expired", exact=True)).to_be_visible()
