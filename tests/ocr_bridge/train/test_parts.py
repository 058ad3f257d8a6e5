from random import Random

import numpy as np
import onnx
import pytest
import torch

from ocr_bridge.detect import maps
from ocr_bridge.detect.learned import lines_in
from ocr_bridge.model_folder import BUNDLED, NETWORKS, ModelFolder
from ocr_bridge.page import Page, Word, quad_of
from ocr_bridge.recognize.alphabet import LATIN, Alphabet
from ocr_bridge.recognize.recognizer import log_odds
from ocr_bridge.recognize.strips import stack, to_strip
from ocr_bridge.train import calibrate
from ocr_bridge.train.export import load_recognizer
from ocr_bridge.train.losses import ctc_loss, fold_case
from ocr_bridge.train.tiles import SIZE_STEPS, draw_targets, random_tile
from tests.ocr_bridge.printing import chances_of, crop_of

ALPHABET = Alphabet(LATIN)


@pytest.mark.parametrize(("caseless", "accepted"), [(True, True), (False, False)])
def test_a_caseless_label_in_capitals_accepts_lower_case(caseless, accepted):
    logits = 30 * torch.tensor(chances_of(ALPHABET, *"Café"))[None]
    folded = fold_case(logits, torch.tensor([caseless]), torch.tensor(ALPHABET.case_pairs()))
    loss = ctc_loss(folded, torch.tensor([ALPHABET.encode("CAFÉ")]), torch.tensor([4]))
    assert (loss < 0.01) == accepted


def test_the_detector_s_targets_decode_to_the_words_they_were_drawn_from():
    quads = np.array(
        [quad_of(20, 40, 80, 60), quad_of(90, 40, 150, 60), quad_of(200, 40, 240, 60)], float
    )
    scores = draw_targets(quads, [0, 0, 0], False, np.empty((0, 4, 2)))[: maps.CHANNELS] - 128.0
    scores[maps.SIZE] /= SIZE_STEPS
    near, far = lines_in(scores, maps.STRIDE, (0, 0))
    assert np.array(near.quad(0, near.length)) == pytest.approx(
        np.array(quad_of(20, 40, 150, 60)), abs=1.5
    )
    assert near.gaps[0] == pytest.approx((60, 70), abs=2)
    assert far.length == pytest.approx(40, abs=2)


@pytest.mark.parametrize("seed", range(8))
def test_targets_stay_on_their_ink_however_a_tile_is_scaled_and_turned(seed):
    grey = np.full((150, 150), 200, np.uint8)
    grey[60:80, 40:110] = 100
    page = Page(150, 150, (Word("ink", quad_of(40, 60, 110, 80)),))
    tile, targets = random_tile(Random(seed), grey, page)
    under = tile[::2, ::2][targets[maps.CORE] == 255]
    assert len(under) > 5
    assert np.median(under) == under.min() < tile.max()


def test_calibration_finds_how_overconfident_a_model_is():
    rng = np.random.default_rng(0)
    chances = 1 / (1 + np.exp(-rng.normal(2, 3, 5000)))
    right = [rng.random() < 1 / (1 + np.exp(1 - 0.5 * log_odds(chance))) for chance in chances]
    assert calibrate.fit(chances, right) == pytest.approx((0.5, -1), abs=0.1)
    assert calibrate.fit([], []) == (1, 0)


def test_float_weights_read_as_the_served_ones_do_even_with_a_grown_alphabet():
    model, batch = ModelFolder.open(), stack([to_strip(crop_of("Total 12.50"))], 160)
    served = model.session("recognizer", 1).run(None, {"pixels": batch})[0]
    grown = load_recognizer(model).with_classes(served.shape[2] + 3).eval()
    logits = grown(torch.tensor(batch)).detach().numpy()
    assert logits.shape[2] == served.shape[2] + 3
    assert np.mean(logits.argmax(2) == served.argmax(2)) > 0.9


@pytest.mark.parametrize("network", [*NETWORKS, "western"])
def test_served_weights_cannot_overflow_on_a_processor_without_vnni(network):
    tensors = map(
        onnx.numpy_helper.to_array, onnx.load(BUNDLED / f"{network}.onnx").graph.initializer
    )
    largest = max(np.abs(t.astype(int)).max() for t in tensors if t.dtype == np.int8)
    assert 2 * 255 * largest < 2**15
