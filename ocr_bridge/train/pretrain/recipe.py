"""Builds the bundled model: fonts, training, int8 export and calibration."""

import logging
import multiprocessing
import os
import shutil
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path
from random import Random

import cv2
import msgspec
import torch
from safetensors.torch import load_file

from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.errors import BadFile
from ocr_bridge.model_folder import (
    BUNDLED,
    WESTERN_FILES,
    WORD_LISTS,
    Manifest,
    write_lexicon,
    write_manifest,
)
from ocr_bridge.recognize.alphabet import LATIN, MULTILINGUAL, Alphabet
from ocr_bridge.recognize.strips import to_strip
from ocr_bridge.synth import FontLibrary, make_page
from ocr_bridge.synth.fonts import font_files, load_font
from ocr_bridge.synth.text import lexicon
from ocr_bridge.train import calibrate
from ocr_bridge.train.crops import Sample, labelled_crops, synthetic_crops
from ocr_bridge.train.export import save_network
from ocr_bridge.train.networks import DetectorNet, RecognizerNet
from ocr_bridge.train.pretrain import real_data, western
from ocr_bridge.train.pretrain.batches import batches
from ocr_bridge.train.pretrain.feed import Feed
from ocr_bridge.train.pretrain.font_packages import is_held_out
from ocr_bridge.train.pretrain.multilingual import Trainer
from ocr_bridge.train.pretrain.real_data import RealData
from ocr_bridge.train.pretrain.sources import Source, Sources
from ocr_bridge.train.tiles import random_tile

log = logging.getLogger(__name__)

CALIBRATION_STRIPS = 6000  # shared among the sources as in training
INT8_EXAMPLES = 200


@dataclass(frozen=True)
class Recipe:
    work: Path  # Checkpoints are kept here, and training carries on from them.
    fonts: Path
    receipts: Path | None
    typescripts: Path | None
    ink: Path | None
    minutes: float
    multilingual_minutes: float
    keep_western: bool
    seed: int


def rebuild(recipe: Recipe, out: Path) -> None:
    cv2.setNumThreads(0)  # a thread pool does not survive the forks below
    torch.manual_seed(recipe.seed)
    with multiprocessing.get_context("fork").Pool() as pool:
        files = [file for file in font_files(recipe.fonts) if not is_held_out(file)]
        fonts = FontLibrary(font for looks in pool.map(load_font, files) for font in looks)
    real = RealData(
        real_data.load_receipts(recipe.receipts) if recipe.receipts else (),
        real_data.load_typescripts(recipe.typescripts, NativeEngine())
        if recipe.typescripts
        else (),
        real_data.load_recordings(recipe.ink) if recipe.ink else (),
    )
    counts = {"fonts": len(fonts.fonts)} | {name: len(part) for name, part in vars(real).items()}
    log.info(", ".join(f"{number:,} {name}" for name, number in counts.items()))
    for folder in (out, recipe.work):
        folder.mkdir(parents=True, exist_ok=True)
    learnt, held_out = real.split()
    if recipe.keep_western:
        for name in ("detector.onnx", "detector.safetensors", *WESTERN_FILES):
            shutil.copyfile(BUNDLED / name, out / name)
    else:
        _train_western(recipe, fonts, learnt)
        _export_western(recipe, fonts, held_out, out)
    net = _train_multilingual(recipe, fonts, learnt, out / "western.safetensors")
    strips = min(CALIBRATION_STRIPS, 20 * len(fonts.fonts))
    _finish(net, Sources(Random(recipe.seed), fonts, held_out), strips, counts, out)


def _train_western(recipe: Recipe, fonts: FontLibrary, real: RealData) -> None:
    if recipe.minutes:
        workers = max(1, (os.cpu_count() or 1) - 2)
        with Feed(Alphabet(LATIN), fonts, real.receipts, workers, recipe.seed) as feed:
            western.train(feed, recipe.work, 60 * recipe.minutes)
    elif not (recipe.work / "detector.safetensors").exists():
        raise BadFile(f"{recipe.work} has no checkpoints to make a model from.")


def _export_western(recipe: Recipe, fonts: FontLibrary, held_out: RealData, out: Path) -> None:
    rng, receipts = Random(recipe.seed), held_out.receipts
    pages = [make_page(rng, fonts) for _ in range(max(8, len(receipts)))]
    samples = [sample for page in pages for sample in synthetic_crops(rng, *page)]
    samples += [s for grey, page in receipts for s in labelled_crops(rng, grey, page.words)]
    recognizer, detector = RecognizerNet(len(Alphabet(LATIN))), DetectorNet()
    recognizer.load_state_dict(load_file(recipe.work / "recognizer.safetensors"))
    detector.load_state_dict(load_file(recipe.work / "detector.safetensors"))
    save_network(recognizer, out, "western", [to_strip(crop) for crop, _ in samples[::16]])
    tiles = [random_tile(rng, *page)[0] for page in [*pages, *receipts]]
    save_network(detector, out, "detector", tiles)


def _train_multilingual(
    recipe: Recipe, fonts: FontLibrary, real: RealData, western_weights: Path
) -> RecognizerNet:
    parent = RecognizerNet(len(Alphabet(LATIN)))
    parent.load_state_dict(load_file(western_weights))
    trainer, checkpoint = Trainer(parent), recipe.work / "multilingual.safetensors"
    if checkpoint.exists():
        trainer.resume(checkpoint)
    rng = Random(f"{recipe.seed} {trainer.seconds}")
    sources = list(Sources(rng, fonts, real).all().values())
    seconds = 60 * recipe.multilingual_minutes
    trainer.train(batches(rng, sources, trainer.alphabet), seconds, checkpoint)
    return trainer.finished_network()


def _finish(
    net: RecognizerNet, held_out: Sources, strips: int, counts: dict[str, int], out: Path
) -> None:
    """Write the multilingual recogniser and the words, and fit the confidence to fresh samples."""
    sources = held_out.all().values()
    samples = [each for source in sources for each in _drawn(source, source.share * strips)]
    examples = [to_strip(crop) for (crop, _), _ in samples[:: 1 + len(samples) // INT8_EXAMPLES]]
    save_network(net, out, "recognizer", examples)
    write_lexicon(out, lexicon())
    shutil.copyfile(BUNDLED / WORD_LISTS, out / WORD_LISTS)
    manifest = Manifest(alphabet=MULTILINGUAL, provenance={"recipe": "ocr-bridge rebuild"} | counts)
    write_manifest(out, manifest)
    in_western_print = [
        each for s in sources if s.familiar or s.caseless for each in _drawn(s, strips / 4)
    ]
    engine = NativeEngine(out)
    fitted = msgspec.structs.replace(
        manifest,
        calibration=_calibration(engine, samples),
        ascii_calibration=_calibration(engine, in_western_print),
    )
    write_manifest(out, fitted)


def _drawn(source: Source, how_many: float) -> list[tuple[Sample, bool]]:
    """A few from each of many pages, and whether their labels are caseless."""
    endless = (sample for _ in count() for sample in islice(source.draw(), 60))
    return [(sample, source.caseless) for sample in islice(endless, round(how_many))]


def _calibration(engine: NativeEngine, samples: list[tuple[Sample, bool]]) -> tuple[float, float]:
    alphabet, chances, right = engine.recognizer.alphabet, [], []
    scans = engine.recognizer.scan([crop for (crop, _), _ in samples])
    lines = (zip(s.crops, engine.wordinator.tokens(s.frames), strict=True) for s in scans)
    for i, tokens in chain.from_iterable(lines):
        (_, text), caseless = samples[i]
        truth = alphabet.decode(alphabet.encode(text))
        for token in tokens:
            chances.append(token.chance)
            if caseless:  # A receipt's labels keep neither its case nor, reliably, its spaces.
                right.append(token.text.upper() in truth.replace(" ", ""))
            else:
                right.append(token.text in truth.split())
    return calibrate.fit(chances, right) if chances else (1.0, 0.0)
