from click.testing import CliRunner

from dropturk.cli import main


def test_samples_are_not_written_among_other_files(tmp_path):
    (tmp_path / "letter.jpg").touch()
    result = CliRunner().invoke(main, ["samples", str(tmp_path)])
    assert (result.exit_code, "is not empty" in result.output) == (1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["letter.jpg"]
