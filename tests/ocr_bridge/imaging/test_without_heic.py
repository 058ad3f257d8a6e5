import sys

import pytest

from ocr_bridge import imaging
from ocr_bridge.errors import NotInstalled


def test_a_heic_photo_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(NotInstalled, match="pip install pillow-heif"):
        imaging.decode(b"\0\0\0\x18ftypheic" + bytes(32))
