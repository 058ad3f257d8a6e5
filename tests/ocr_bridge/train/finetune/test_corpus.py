from random import Random

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from ocr_bridge.formats import LabelledCrop, LabelledPage, Labels
from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.page import Word, quad_of
from ocr_bridge.recognize.alphabet import LATIN
from ocr_bridge.recognize.strips import FRAME
from ocr_bridge.recognize.trim import trim
from ocr_bridge.synth import FontLibrary
from ocr_bridge.train.distort import distorted
from ocr_bridge.train.export import load_recognizer
from ocr_bridge.train.finetune.corpus import Corpus, Example, gather, lines_of
from ocr_bridge.train.finetune.growth import grown_alphabet, grown_recognizer
from ocr_bridge.train.finetune.mixing import Mixer
from ocr_bridge.train.finetune.plan import Plan
from tests.factories import picture


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width), np.uint8)


def saved(path, content):
    path.write_bytes(content)
    return path


def test_what_is_left_out_is_counted_with_its_reason(tmp_path):
    word = saved(tmp_path / "word.png", picture("Total"))
    crops = [
        LabelledCrop(word, "Total"),
        LabelledCrop(word, "long " * 100),
        LabelledCrop(saved(tmp_path / "blank.png", picture("")), "Total"),
        LabelledCrop(saved(tmp_path / "broken.png", b"not an image"), "Total"),
    ]
    page = LabelledPage(word, (Word("Far", quad_of(900, 900, 950, 920)),))
    corpus = gather(Labels([page], crops), Random(0), deadline=np.inf)
    assert [example.text for example in corpus.examples] == ["Total"]
    assert corpus.left_out == {
        "with more text than the image could hold": 1,
        "with text for an image that is blank": 1,
        "in images that could not be read": 1,
        "with a box that is empty or off the page": 1,
    }


def test_crops_that_repeat_a_pages_words_count_once(tmp_path):
    image = saved(tmp_path / "page.png", picture("Total"))
    page = LabelledPage(image, (Word("Total", quad_of(8, 10, 80, 40)),), group="img_1")
    corpus = gather(Labels([page], [LabelledCrop(image, "Total", "img_1")]), Random(0), np.inf)
    assert (corpus.labels, len(corpus.pages)) == (1, 1)


def test_loose_words_are_joined_into_lines():
    boxes = {"due": (52, 1, 90, 21), "Next": (0, 30, 45, 50), "Total": (0, 0, 45, 20)}
    words = [Word(text, quad_of(*box)) for text, box in (boxes | {"9": (300, 0, 310, 20)}).items()]
    lines = {" ".join(word.text for word in line) for line in lines_of(words)}
    assert lines == {"Total due", "Next", "9"}


def test_a_grown_recogniser_keeps_what_it_knew():
    parent = ModelFolder.open()
    alphabet = grown_alphabet(parent.manifest.alphabet, ["Total", "жук", "բառ"])
    assert alphabet.characters == parent.manifest.alphabet + "ԱԲՌաբռ"
    pixels = torch.from_numpy(noise(32, 64))[None, None]
    before = load_recognizer(parent).eval()(pixels)
    after = grown_recognizer(parent, alphabet).eval()(pixels)
    assert torch.allclose(after[..., : before.shape[2]], before, atol=1e-4)


def test_batches_mix_in_synthetic_words_of_the_users_script():
    corpus = Corpus([Example(noise(32, 20), "жук" * 3)] * 50)
    alphabet = grown_alphabet(LATIN, ["жук"])
    batches = Mixer(corpus, alphabet, FontLibrary(), Random(0), Plan.for_error(90, 1)).strips(1024)
    texts = {True: set(), False: set()}
    for batch, _ in zip(batches, range(40), strict=False):
        assert batch["length"].max() <= batch["pixels"].shape[3] // FRAME
        for real, labels in zip(batch["real"].tolist(), batch["labels"], strict=True):
            texts[real].add(alphabet.decode(labels[labels > 0].tolist()))
    assert texts[True] == {"жукжукжук"}
    assert any("жук" in text.lower() for text in texts[False])
    assert any(text.isascii() for text in texts[False])


@given(st.integers(1, 60), st.integers(1, 200), st.integers(0, 9), st.integers(0, 999))
def test_a_crop_of_any_shape_survives_trimming_and_distortion(height, width, border, seed):
    assert trim(noise(height, width)).size
    assert distorted(Random(seed), noise(height + 2 * border, width + 2 * border), border, 1).size


def test_trimming_drops_margins_and_rules_but_no_writing():
    crop = np.full((64, 256), 255, np.uint8)
    crop[2] = 0
    for left in range(20, 100, 12):
        crop[30:46, left : left + 6] = 0
    trimmed = trim(crop)
    assert len(trimmed) < 26
    assert (trimmed == 0).sum() == 7 * 16 * 6


def test_trimming_keeps_a_minus_before_an_amount():
    crop = np.full((64, 256), 255, np.uint8)
    crop[38, 20:32] = 0
    for left in range(44, 124, 12):
        crop[30:46, left : left + 6] = 0
    assert trim(crop).size < crop.size
    assert (trim(crop) == 0).sum() == (crop == 0).sum()
