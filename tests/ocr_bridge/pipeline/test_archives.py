import io
import zipfile

import pytest

from ocr_bridge import limits
from ocr_bridge.errors import BadFile
from ocr_bridge.pipeline import unpack
from tests.ocr_bridge.documents import write, zipped


@pytest.fixture
def contents(tmp_path):
    def contents(data):
        members = unpack(write(tmp_path, data))
        return {m.name: m.path.read_bytes() if m.path else m.skipped for m in members}

    return contents


def test_litter_is_listed_and_the_rest_comes_out(contents):
    litter = ["__MACOSX/scans/._a.jpg", "scans/.DS_Store", ".hidden/notes.txt", "Thumbs.db"]
    found = contents(zipped({"scans/": "", "scans/a.jpg": "a"} | dict.fromkeys(litter, "x")))
    assert found == {"scans/a.jpg": b"a"} | dict.fromkeys(
        litter, "This is a hidden or system file."
    )


def test_a_name_never_becomes_a_path(tmp_path):
    names = ["../up.jpg", f"{tmp_path}/absolute.jpg", "..\\..\\windows.jpg", "x" * 400]
    members = list(unpack(write(tmp_path, zipped(dict.fromkeys(names, "a")))))
    assert len({member.path.parent for member in members}) == 1
    assert not any(".." in member.name or member.name.startswith("/") for member in members)
    assert not members[0].path.parent.exists()
    assert [path.name for path in tmp_path.iterdir()] == ["upload"]


def test_names_from_macos_keep_their_accents(contents):
    data = zipped({"cafeXX.png": "a"}).replace(b"XX", "\u0301".encode())
    assert list(contents(data)) == ["café.png"]


def test_names_from_windows_keep_their_accents(contents):
    assert list(contents(zipped({"MXller.png": "a"}).replace(b"MXll", b"M\x81ll"))) == [
        "Müller.png"
    ]


def test_zips_inside_are_opened_up_to_a_depth(contents):
    third = zipped({"c.jpg": "c", "4.zip": zipped({"d.jpg": "d"})})
    assert contents(zipped({"2.ZIP": zipped({"3.zip": third}), "bad.zip": "no"})) == {
        "2.ZIP/3.zip/c.jpg": b"c",
        "2.ZIP/3.zip/4.zip": "Zips may be nested only 3 deep.",
        "bad.zip": "The zip is damaged or incomplete.",
    }


def test_one_bad_member_does_not_stop_the_others(contents):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in "locked", "link", "damaged", "good":
            archive.writestr(name, f"content of {name}")
        archive.writestr("empty", "")
        archive.getinfo("locked").flag_bits |= 1
        archive.getinfo("link").external_attr = 0o120777 << 16
    found = contents(data.getvalue().replace(b"of damaged", b"of dam4ged"))
    assert found.pop("good") == b"content of good"
    reasons = {"locked": "password", "link": "link", "damaged": "damaged", "empty": "empty"}
    assert all(reason in found[name] for name, reason in reasons.items())


def test_a_bomb_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ZIP_ALLOWANCE_BYTES", 0)
    with pytest.raises(BadFile, match="expands past the limit"):
        next(unpack(write(tmp_path, zipped({"first": "a", "bomb": bytes(2**22)}))))


def test_small_zips_inside_share_one_budget(contents, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_MEMBERS", 5)
    with pytest.raises(BadFile, match="more files than the limit"):
        contents(zipped({f"{n}.zip": zipped({"a": "a", "b": "b"}) for n in range(3)}))
