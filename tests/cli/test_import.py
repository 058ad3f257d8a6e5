import boto3
import pytest
from click.testing import CliRunner
from moto import mock_aws

from dropturk.accounts.models import Role
from dropturk.cli import main
from dropturk.datasets.models import Crop, Dataset, Document
from tests.factories import make_user, picture
from tests.samples import scan, zip_of

pytestmark = pytest.mark.django_db(transaction=True)


def run(*arguments):
    return CliRunner().invoke(main, ["import", *map(str, arguments), "--dataset", "Post"])


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "été.png").write_bytes(scan("Payment received"))
    (tmp_path / "été.txt").write_text("notes")
    (tmp_path / ".DS_Store").write_text("litter")
    return tmp_path


def test_a_folder_goes_in_once_however_often_it_is_imported(folder):
    first, second = run(folder), run(folder)

    assert (first.exit_code, second.exit_code) == (0, 0)
    assert "été.png\timported\t2" in first.stdout
    assert "été.txt\tskipped" in first.stdout
    assert "été.png\tpresent\t2" in second.stdout
    assert Crop.objects.count() == 2
    assert Dataset.objects.get().privacy == "confidential"


def test_a_copy_under_another_name_is_listed_as_one(folder):
    (folder / "copy.png").write_bytes(scan("Payment received"))
    assert "été.png\tskipped\t0\tIt is the same as copy.png." in run(folder).stdout


def test_a_bad_file_is_named_on_one_line_and_the_rest_go_in(folder):
    (folder / "torn.jpg").write_bytes(b"not a picture")
    result = run(folder)

    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    assert "torn.jpg" in line
    assert Crop.objects.count() == 2


def test_the_files_of_a_zip_are_reported_when_it_is_imported_again(tmp_path):
    members = {"good.png": scan("Dear Sir"), "torn.jpg": b"not a picture"}
    (may := tmp_path / "may.zip").write_bytes(zip_of(members))
    (grown := tmp_path / "grown.zip").write_bytes(zip_of(members | {"notes.txt": b"more"}))
    run(may)

    for result in (run(may), run(grown)):
        assert result.exit_code == 1
        assert "good.png\tpresent\t2" in result.stdout
        assert "torn.jpg\tfailed" in result.stdout


def test_another_class_than_the_data_sets_is_refused(folder):
    run(folder, "--privacy", "public")
    result = run(folder, "--privacy", "confidential")
    assert (result.exit_code, "is public" in result.stderr) == (1, True)


@pytest.mark.privacy
def test_only_a_lone_person_becomes_the_uploader_unasked(folder):
    alone = make_user(*Role)
    run(folder)
    assert Document.objects.get().uploader == alone

    make_user(Role.ANNOTATOR)
    (folder / "new.png").write_bytes(scan("Second letter"))
    run(folder)
    assert Document.objects.get(name="new.png").uploader.is_operator


def test_a_folder_of_ready_cut_words_is_one_document(tmp_path):
    for text in ("Total", "12.50"):
        (tmp_path / f"{text}.png").write_bytes(picture(text))
    run(tmp_path, "--crops")
    run(tmp_path, "--crops")
    assert set(Document.objects.get().crops.values_list("name", "reading")) == {
        ("Total.png", "Total"),
        ("12.50.png", "12.50"),
    }


@mock_aws
def test_an_s3_prefix_is_imported_like_a_folder():
    s3 = boto3.client("s3", region_name="us-east-1")
    s3.create_bucket(Bucket="mail")
    for key in ("2026/may/a.png", "2025/b.png"):
        s3.put_object(Bucket="mail", Key=key, Body=scan(key[:4]))

    assert run("s3://mail/2026/").exit_code == 0
    assert Document.objects.get().name == "may/a.png"
    assert "could not be read" in run("s3://no-such-bucket/").stderr


def test_files_that_nobody_can_see_are_said_to_be_so_and_get_an_owner_later(folder):
    ann, _ = make_user(Role.MANAGER), make_user(Role.MANAGER)
    assert "Run the same command again with --owner" in run(folder).stderr
    assert not Document.objects.visible_to(ann).exists()

    assert run(folder, "--owner", ann.email).stderr == ""
    assert Document.objects.visible_to(ann).get().uploader == ann


def test_an_owner_who_is_not_on_the_staff_is_told_of(folder):
    ann, bob = make_user(Role.MANAGER), make_user(Role.MANAGER)
    run(folder, "--owner", ann.email)
    (folder / "more.png").write_bytes(scan("Total"))
    assert f"{bob.email} cannot see these files" in run(folder, "--owner", bob.email).stderr


def test_a_data_set_of_lines_counts_lines_and_keeps_its_unit(folder):
    assert "été.png\timported\t1" in run(folder, "--unit", "lines").stdout
    assert "is cut into lines, not words" in run(folder, "--unit", "words").stderr
