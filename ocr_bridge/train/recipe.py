"""Builds the bundled model from nothing: fonts, training, int8 export and calibration."""

import logging
import multiprocessing
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import cv2
import msgspec
import numpy as np
from safetensors.torch import load_file

from ocr_bridge import formats
from ocr_bridge.errors import BadFile
from ocr_bridge.imaging import decode, to_grey
from ocr_bridge.model_folder import Manifest, ModelFolder, write_lexicon, write_manifest
from ocr_bridge.page import Page
from ocr_bridge.recognize.alphabet import LATIN, Alphabet
from ocr_bridge.recognize.recognizer import Recognizer
from ocr_bridge.recognize.strips import to_strip
from ocr_bridge.synth import FontLibrary, make_page
from ocr_bridge.synth.fonts import font_files, load_font
from ocr_bridge.synth.text import lexicon
from ocr_bridge.train import calibrate, scratch
from ocr_bridge.train.crops import Sample, labelled_crops, synthetic_crops
from ocr_bridge.train.export import save_network
from ocr_bridge.train.feed import Feed
from ocr_bridge.train.networks import DetectorNet, RecognizerNet
from ocr_bridge.train.tiles import random_tile
from ocr_bridge.wordinator import Wordinator

log = logging.getLogger(__name__)

Pages = Sequence[tuple[np.ndarray, Page]]
HOLD_OUT = 10  # every tenth receipt is kept for calibration


def rebuild(
    out: Path, work: Path, font_folder: Path, receipt_folder: Path | None, minutes: float, seed: int
) -> None:
    """Train for `minutes`, on from the checkpoints in `work` if it has any, and write a model."""
    cv2.setNumThreads(0)  # a thread pool does not survive the forks below
    with multiprocessing.get_context("fork").Pool() as pool:
        looks = pool.map(load_font, font_files(font_folder))
    fonts = FontLibrary(font for fonts in looks for font in fonts)
    receipts = _load_receipts(receipt_folder) if receipt_folder else []
    log.info("%d fonts, %d receipts", len(fonts.fonts), len(receipts))
    for folder in (out, work):
        folder.mkdir(parents=True, exist_ok=True)
    if minutes:
        learnt = [receipt for i, receipt in enumerate(receipts) if i % HOLD_OUT]
        workers = max(1, (os.cpu_count() or 1) - 2)
        with Feed(Alphabet(LATIN), fonts, learnt, workers, seed) as feed:
            scratch.train(feed, work, 60 * minutes)
    elif not (work / "detector.safetensors").exists():
        raise BadFile(f"{work} has no checkpoints to make a model from.")

    rng, held_out = Random(seed), receipts[::HOLD_OUT]
    pages = [make_page(rng, fonts) for _ in range(max(8, len(held_out)))]
    synthetic = [sample for page in pages for sample in synthetic_crops(rng, *page)]
    real = [sample for grey, page in held_out for sample in labelled_crops(rng, grey, page.words)]
    strips = [to_strip(crop) for crop, _ in (synthetic + real)[::16]]
    tiles = [random_tile(rng, *page)[0] for page in [*pages, *held_out]]
    for name, net, examples in (
        ("recognizer", RecognizerNet(len(Alphabet(LATIN))), strips),
        ("detector", DetectorNet(), tiles),
    ):
        net.load_state_dict(load_file(work / f"{name}.safetensors"))
        save_network(net, out, examples)
    write_lexicon(out, lexicon())
    provenance = {
        "recipe": "ocr-bridge rebuild",
        "fonts": len(fonts.fonts),
        "receipts": len(receipts),
    }
    manifest = Manifest(alphabet=LATIN, provenance=provenance)
    write_manifest(out, manifest)
    calibration = _calibration(ModelFolder.open(out), synthetic, real)
    write_manifest(out, msgspec.structs.replace(manifest, calibration=calibration))


def _load_receipts(folder: Path) -> Pages:
    receipts = []
    for page in sorted(formats.load(folder).pages, key=lambda page: page.image):
        grey = to_grey(decode(page.image.read_bytes()))
        # Stars stand for what the labellers could not read.
        lines = [word for word in page.words if word.text.strip() and "***" not in word.text]
        words = tuple(
            replace(w, text=" ".join(w.text.split()), line=i) for i, w in enumerate(lines)
        )
        if words:
            receipts.append((grey, Page(grey.shape[1], grey.shape[0], words)))
    if not receipts:
        raise BadFile(f"{folder} has no labelled pages.")
    return receipts


def _calibration(
    model: ModelFolder, synthetic: list[Sample], real: list[Sample]
) -> tuple[float, float]:
    recognizer, samples = Recognizer(model, 1), synthetic + real
    wordinator = Wordinator(recognizer.alphabet, model.lexicon())
    chances, right = [], []
    for i, frames in recognizer.chances([crop for crop, _ in samples]):
        truth = recognizer.alphabet.decode(recognizer.alphabet.encode(samples[i][1]))
        for token in wordinator.tokens(frames):
            chances.append(token.chance)
            if i < len(synthetic):
                right.append(token.text in truth.split())
            else:  # a receipt's labels keep neither its case nor, reliably, its spaces
                right.append(token.text.upper() in truth.replace(" ", ""))
    return calibrate.fit(chances, right) if chances else (1.0, 0.0)
