"""Runs in the jail, without Django: the first time that a model folder's files are parsed."""

from pathlib import Path

import numpy as np

from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.scripts import script_of_character


class Inspector:
    def scripts(self, folder: str) -> list[str]:
        """Load the model and have it read. Returns the scripts that it can write."""
        engine = NativeEngine(Path(folder))
        stripes = np.tile(np.array([0, 255], np.uint8).repeat(4), (64, 16))
        engine.read(stripes)
        engine.recognize([stripes])
        return sorted(set(map(script_of_character, engine.recognizer.alphabet.characters)) - {""})
