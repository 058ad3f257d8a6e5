import io

from django.core.files.storage import default_storage
from PIL import Image

from dropturk.base.work import Status
from dropturk.datasets.actions import add_document
from dropturk.datasets.models import Crop, Document, Page
from dropturk.registry.serving import live_model
from dropturk.workflows.retention import withdraw_document
from tests.factories import make_dataset, picture
from tests.samples import pdf, scan, upload, zip_of


def readings(document):
    return list(document.crops.order_by("pk").values_list("reading", flat=True))


def test_a_page_becomes_crops_with_the_models_readings(add):
    document = add("reçu.png", scan("Invoice number\nTotal 12.50"))

    assert (document.status, document.name) == (Status.DONE, "reçu.png")
    assert readings(document) == ["Invoice", "number", "Total", "12.50"]
    crop = document.crops.first()
    assert crop.read_by == live_model()
    assert 0.5 < crop.confidence <= 1
    assert "reçu" not in document.file.name


def test_one_bad_file_in_a_zip_does_not_sink_the_rest(add, dataset):
    members = {
        "scans/good.png": scan("Payment received"),
        "scans/broken.jpg": b"\xff\xd8\xff not a picture",
        "scans/copy.png": scan("Payment received"),
        "scans/notes.txt": b"hello",
        "__MACOSX/scans/._good.png": b"litter",
    }
    archive = add("batch.zip", zip_of(members))

    good, broken = dataset.documents.exclude(pk=archive.pk).order_by("pk")
    assert (good.name, readings(good)) == ("scans/good.png", ["Payment", "received"])
    assert broken.status == Status.FAILED
    assert broken.message
    assert "Skipped scans/notes.txt" in archive.message
    assert "Skipped scans/copy.png" in archive.message
    assert "MACOSX" not in archive.message


def test_an_unpacked_zip_keeps_no_second_copy(manager, dataset, background):
    with background():
        content = zip_of({"a.png": scan("Payment")})
        archive, _ = add_document(manager, dataset, upload("batch.zip", content))
    assert not default_storage.exists(archive.file.name)


def test_a_zip_that_comes_again_retries_what_failed_and_leaves_out_what_was_withdrawn(
    add, manager, dataset, background
):
    content = zip_of({f"{text}.png": scan(text) for text in ("Kept", "Failed", "Withdrawn")})
    archive = add("batch.zip", content)
    kept, failed, withdrawn = archive.members.order_by("pk")
    kept_crop = kept.crops.get()
    failed.pages.all().delete()
    Document.objects.filter(pk=failed.pk).update(status=Status.FAILED)
    with background():
        withdraw_document(manager, withdrawn)

    again = add("batch.zip", content)

    assert (again, again.message, again.file) == (archive, "Unpacked 3 files.", "")
    members = dataset.documents.exclude(pk=archive.pk).order_by("pk")
    assert [readings(each) for each in members] == [["Kept"], ["Failed"]]
    assert kept.crops.get() == kept_crop


def test_a_file_that_is_taken_up_again_says_that_it_waits(add, manager, dataset):
    assert add("a.png", b"torn").is_finished
    document, is_new = add_document(manager, dataset, upload("a.png", b"torn"))
    assert (document.status, is_new) == (Status.WAITING, False)


def test_the_same_file_twice_is_one_document(add, dataset):
    assert add("a.png", scan("Payment")) == add("copy of a.png", scan("Payment"))
    assert Crop.objects.count() == 1


def test_an_interrupted_document_continues_where_it_stopped(add, background):
    document = add("letter.pdf", pdf("First page", "Second page"))
    kept = document.pages.get(number=1).pk
    document.pages.get(number=2).delete()

    with background():
        document.restart()

    assert document.pages.get(number=1).pk == kept
    assert readings(document) == ["First", "page", "Second", "page"]


def test_a_photo_is_stored_upright_and_without_its_location(add):
    exif = Image.Exif()
    exif[0x0112] = 6
    exif.get_ifd(0x8825)[1] = "N"
    photo = io.BytesIO()
    sideways = Image.open(io.BytesIO(scan("Payment received"))).rotate(90, expand=True)
    sideways.save(photo, "JPEG", exif=exif, quality=95)

    document = add("photo.jpg", photo.getvalue())

    stored = Image.open(Page.objects.get().image)
    assert (stored.size, dict(stored.getexif())) == ((640, 240), {})
    assert readings(document) == ["Payment", "received"]


def test_ready_cut_crops_keep_their_names_and_a_writer_stays_on_one_side(add):
    members = {f"writer-{w}/{n}.png": picture(f"{w}{n}50") for w in range(1, 9) for n in range(3)}
    document = add("words.zip", zip_of(members), Document.Kind.GROUPED_CROPS)

    assert {crop.name for crop in document.crops.all()} == set(members)
    assert document.crops.get(name="writer-1/2.png").reading == "1250"
    sides = {(crop.name.split("/")[0], crop.split) for crop in document.crops.all()}
    assert len(sides) == 8


def test_a_folder_of_crops_that_has_grown_adds_only_what_is_new(add):
    members = {"a.png": picture("1250"), "b.png": picture("Total")}
    add("words.zip", zip_of(members), Document.Kind.CROPS)
    grown = members | {"b.png": picture("Paid"), "c.png": picture("1250")}
    again = add("words.zip", zip_of(grown), Document.Kind.CROPS)

    assert readings(again) == ["Paid", "1250"]
    assert again.message == "In the data set already: 1 of 3 images."


def test_interrupted_crops_continue_where_they_stopped(add, background):
    members = {"a.png": picture("1250"), "b.png": picture("Total")}
    document = add("words.zip", zip_of(members), Document.Kind.CROPS)
    document.crops.get(name="b.png").delete()
    with background():
        document.restart()
    assert readings(document) == ["1250", "Total"]


def test_a_writer_has_the_same_side_in_every_data_set(manager, background):
    content = zip_of({f"writer-{n}/word.png": picture("Total") for n in range(20)})
    with background():
        for dataset in make_dataset(manager), make_dataset(manager):
            add_document(manager, dataset, upload("w.zip", content), Document.Kind.GROUPED_CROPS)
    assert Crop.objects.count() == 2 * Crop.objects.values("name", "split").distinct().count()
