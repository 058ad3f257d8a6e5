import tempfile
from pathlib import Path

from dropturk.ops.scratch import scratch_folder


def test_only_the_folders_of_dead_processes_are_erased(settings, tmp_path):
    settings.HOME, usual = tmp_path, tempfile.gettempdir()
    (abandoned := tmp_path / "scratch" / "abandoned").mkdir(parents=True)
    (abandoned / "scan.pdf").write_bytes(b"Confidential")
    with scratch_folder(), tempfile.NamedTemporaryFile() as in_use, scratch_folder():
        assert not abandoned.exists()
        assert Path(in_use.name).exists()
        assert Path(in_use.name).is_relative_to(tmp_path)
    assert list(tmp_path.glob("scratch/*")) == []
    assert tempfile.gettempdir() == usual
