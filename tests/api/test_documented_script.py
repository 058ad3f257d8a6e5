import os
import re
import subprocess
import sys
from pathlib import Path

from tests.api.client import Api
from tests.factories import picture

MANUAL = Path(__file__).parents[2] / "docs/api.md"


def test_the_manuals_script_goes_from_upload_to_a_loaded_data_set(live_server, engineer, tmp_path):
    [script] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    (tmp_path / "words.py").write_text(script)
    (tmp_path / "crops").mkdir()
    for name, text in {"a": "0012", "b": "NA", "c": "Café"}.items():
        (tmp_path / f"crops/{name}.png").write_bytes(picture(text))
    (tmp_path / "labels.csv").write_text("file,text\na.png,0012\nb.png,NA\nc.png,Café\n")
    ran = subprocess.run(
        [sys.executable, "words.py", "Words", "crops/", "labels.csv"],
        cwd=tmp_path,
        env=os.environ | {"DROPTURK_URL": live_server.url, "DROPTURK_TOKEN": Api(engineer).secret},
        capture_output=True,
        text=True,
    )
    assert (ran.stderr, ran.stdout) == ("", "3 words: 0012 Café NA\n")
