import math
import shutil

import numpy as np
import pytest
from PIL import Image

from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.model_folder import BUNDLED, ModelFolder
from ocr_bridge.train.export import load_detector, save_network
from ocr_bridge.train.finetune.corpus import WholePage
from ocr_bridge.train.finetune.finishing import keep_better_detector
from tests.ocr_bridge.printing import LETTER, printed


@pytest.fixture
def blind(tmp_path):
    """A model whose detector finds nothing."""
    folder, net = shutil.copytree(BUNDLED, tmp_path / "blind"), load_detector(ModelFolder.open())
    net.head.bias.data -= 100
    save_network(net, folder, "detector", [np.zeros((32, 32), np.uint8)], int8=False)
    return folder


@pytest.mark.parametrize("tuned_is_blind", [False, True])
def test_a_model_gets_whichever_detector_reads_the_pages_better(tmp_path, blind, tuned_is_blind):
    sighted = shutil.copytree(BUNDLED, tmp_path / "sighted")
    # Level print is read even where the detector misses it.
    grey = np.array(Image.fromarray(printed(LETTER)).rotate(20, Image.BICUBIC, True, fillcolor=255))
    pages = [WholePage(grey, NativeEngine().read(grey).words, ())]
    parent, out = (sighted, blind) if tuned_is_blind else (blind, sighted)

    stays = keep_better_detector(out, ModelFolder.open(parent), pages, 1, math.inf)

    assert stays != tuned_is_blind
    for name in ("detector.onnx", "detector.safetensors"):
        assert (out / name).read_bytes() == (BUNDLED / name).read_bytes()
