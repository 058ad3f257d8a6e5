"""Someone who follows a page of the manual, and can only do what that page says."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

from tests.browser import journey


class Reader:
    """Runs the guide's commands in order, and uses the controls that it names in bold.

    `unfollowed` is whatever the guide has that was never run, used or photographed.
    """

    def __init__(self, guide, page, env, folder):
        self.guide, self.page, self.folder = guide, page, folder
        self.env = env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"}
        self.text = " ".join(guide.read_text().split())
        self._blocks = re.findall(r"```sh\n(.*?)\n```", guide.read_text(), re.DOTALL)
        bold = re.findall(r"\*\*(.+?)\*\*", self.text)
        self._names = {name for path in bold for name in path.split(" > ")}
        self._pictures = set(re.findall(r"\]\((\S+\.webp)\)", self.text))
        self._used = set()

    @property
    def unfollowed(self):
        return [*self._blocks, *(self._names | self._pictures) - self._used]

    def next_commands(self):
        return self._blocks.pop(0)

    def run_next_commands(self):
        command = ["bash", "-e", "-c", self.next_commands()]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def named(self, name):
        assert name in self._names, f"{self.guide.name} does not name {name}"
        self._used.add(name)
        return name

    def value_for(self, field):
        """What the guide says to put there, as in "set **Minutes** to `1`"."""
        return re.search(rf"\*\*{field}\*\* to `(.+?)`", self.text)[1]

    def field(self, label):
        return self.page.get_by_label(self.named(label))

    def follow(self, *links):
        journey.follow(self.page, *map(self.named, links))

    def press(self, button):
        journey.press(self.page, self.named(button))

    def photograph(self, picture, height):
        """With REDRAW_PICTURES set, replace the guide's picture by the top of the screen."""
        assert picture in self._pictures
        self._used.add(picture)
        path = self.guide.parent / picture
        if os.environ.get("REDRAW_PICTURES"):
            self.page.mouse.move(0, 0)
            screen = Image.open(io.BytesIO(self.page.screenshot(full_page=True))).convert("RGB")
            screen.crop((0, 0, screen.width, height)).save(path, quality=85)
        assert path.exists()
