import io
import zipfile

from dropturk.accounts.models import Role
from tests.access.world import SECRET_OF_SCAN, make_scan
from tests.api.client import Api
from tests.factories import make_pool, make_user
from tests.samples import scan, upload, zip_of


def test_a_scan_is_read_downloaded_corrected_found_and_deleted(db, background):
    api = Api(make_user(Role.SCAN_USER))
    with background():
        sent = api.upload("scans", file=upload("bill.png", scan("Corner Bakery\nTotal 12.50")))
        path = f"scans/{sent['id']}"
        assert sent["status"] == "waiting"
        assert api.send("get", f"{path}/download").json()["code"] == "refused"
    assert api.get(path)["fields"]["total"]["page"] == 1
    pdf = api.client.get(f"/api/v1/{path}/download", headers={"Accept": "application/pdf"})
    assert pdf.getvalue().startswith(b"%PDF")

    [page] = api.list("scan-pages", scan=sent["id"])
    [position] = [word["position"] for word in page["words"] if word["text"] == "Bakery"]
    with background():
        api.post(f"scan-pages/{page['id']}/correct", position=position, text="Café")
    assert api.get(f"{path}/download", format="text").decode() == "Corner Café\nTotal 12.50\n"
    [hit] = api.list("scans/search", q="cafe")
    assert (hit["scan"], hit["number"], hit["matches"]) == (sent["id"], 1, ["Café"])

    api.delete(path)
    assert api.list("scans") == api.list("scans/search", q="cafe") == []


def test_search_is_paged_newest_first(api, owner):
    older, newer = make_scan(owner), make_scan(owner)
    first = api.get("scans/search", q=SECRET_OF_SCAN, limit=1)
    second = api.client.get(first["next"]).json()
    assert [hit["scan"] for hit in first["results"] + second["results"]] == [newer.pk, older.pk]
    assert second["next"] is None


def test_a_donation_takes_an_open_programme_and_consent_and_can_be_withdrawn(api):
    donor = make_user(Role.SCAN_USER)
    own, path = Api(donor), f"scans/{make_scan(donor).pk}"
    assert own.send("get", "donations").status_code == 404
    dataset = api.post("donations", pool=make_pool().pk)["dataset"]
    assert "NDA" in own.get("donations")["consent"]
    assert "consent" in own.refusal(f"{path}/donate")
    assert "consent" in own.refusal(f"{path}/donate", consent=False)

    own.post(f"{path}/donate", consent=True)
    assert own.get(path)["is_donated"]
    assert len(api.list("documents", dataset=dataset)) == 1
    own.post(f"{path}/withdraw-donation")
    assert api.list("documents", dataset=dataset) == []


def test_a_list_of_scans_takes_no_query_for_each(api, owner, django_assert_max_num_queries):
    for _ in range(10):
        make_scan(owner)
    with django_assert_max_num_queries(8):
        assert len(api.list("scans")) == 10


def test_a_batch_is_uploaded_watched_downloaded_and_deleted(db, background):
    api = Api(make_user(Role.SCAN_USER))
    zipped = upload("may.zip", zip_of({"a.png": scan("Corner"), "bad.png": b"?"}))
    assert "batch" in api.send("post", "scans", {"file": zipped}, upload=True).text
    zipped.seek(0)
    with background():
        sent = api.upload("scan-batches", files=[zipped, upload("b.png", scan("Bakery"))])
    assert (sent["name"], sent["scans"], sent["is_finished"]) == ("may.zip and 1 more", 1, False)
    path = f"scan-batches/{sent['id']}"
    batch = api.get(path)
    assert batch.items() >= {"scans": 3, "done": 2, "failed": 1, "is_finished": True}.items()
    assert batch["zips"][0]["message"] == "Unpacked 2 files."

    whole = zipfile.ZipFile(io.BytesIO(api.get(f"{path}/download", format="markdown")))
    assert whole.namelist() == ["b.md", "a.md", "Not included.txt"]
    first, *_ = api.list("scans", batch=sent["id"])
    part = api.get("scans/download-many", scan=[first["id"]])
    assert zipfile.ZipFile(io.BytesIO(part)).namelist() == ["b.pdf"]

    api.delete(path)
    assert api.list("scans") == api.list("scan-batches") == []


def test_a_removed_word_is_listed_and_restored(api, owner):
    path = f"scan-pages/{make_scan(owner).pages.get().pk}"
    api.post(f"{path}/correct", position=0, text="")
    page = api.get(path)
    assert (page["words"], page["removed_words"][0]["text"]) == ([], SECRET_OF_SCAN)
    api.post(f"{path}/restore", position=0)
    assert api.get(path)["words"][0]["text"] == SECRET_OF_SCAN


def test_a_batchs_download_names_the_zips_that_it_lacks(api, background):
    files = [upload("a.png", scan("Corner")), upload("torn.zip", b"?")]

    def note(batch):
        content = api.get(f"scan-batches/{batch['id']}/download")
        return zipfile.ZipFile(io.BytesIO(content)).read("Not included.txt").decode()

    assert "torn.zip: It is still being unpacked." in note(api.upload("scan-batches", files=files))
    for file in files:
        file.seek(0)
    with background():
        batch = api.upload("scan-batches", files=files)
    assert note(batch) == "torn.zip: The zip is damaged or incomplete.\n"
