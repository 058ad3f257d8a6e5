"""One run from start to finish: load, learn until the time is nearly up, and write the model."""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from importlib import metadata
from pathlib import Path
from random import Random
from typing import Any

import cv2
import msgspec
import numpy as np
import torch
from torch import Tensor, nn

import ocr_bridge
from ocr_bridge.errors import BadFile
from ocr_bridge.formats import LabelledPage, Labels
from ocr_bridge.model_folder import Manifest, ModelFolder, write_manifest
from ocr_bridge.recognize.alphabet import Alphabet
from ocr_bridge.synth.fonts import FontLibrary, font_files, load_font
from ocr_bridge.train.export import load_detector
from ocr_bridge.train.finetune import CHECKPOINT, checkpoint
from ocr_bridge.train.finetune.corpus import Corpus, columns_needed, gather
from ocr_bridge.train.finetune.finishing import Trial, write_folder
from ocr_bridge.train.finetune.growth import grown_alphabet, grown_recognizer
from ocr_bridge.train.finetune.learner import Learner, best_device
from ocr_bridge.train.finetune.mixing import Batch, Mixer
from ocr_bridge.train.losses import ctc_loss, detector_loss, fold_case

Report = Callable[[dict[str, Any]], object]

RECOGNIZER_RATE, DETECTOR_RATE = 1e-3, 3e-4
STEP_COLUMNS = 4096
LEVEL_UNTIL = 0.3  # of the run, after which the rate falls to nothing
DETECTOR_EVERY = 8  # steps of the recogniser
LOADING_SHARE = 0.2  # of the time, at most
REPORT_SECONDS, MOST_REPORTS = 1, 150
CHECKPOINT_SECONDS = 20


@dataclass(frozen=True)
class Settings:
    minutes: float = 10
    # Steps to take in place of watching the clock, which makes a run exactly repeatable.
    steps: int | None = None
    seed: int = 0
    threads: int = 1
    ignore_case: bool = False
    fonts: Path | None = None


class Session:
    """`started` is when the clock began, by `time.monotonic`."""

    def __init__(
        self,
        parent: ModelFolder,
        out: Path,
        settings: Settings,
        started: float,
    ) -> None:
        self.parent, self.out, self.settings = parent, out, settings
        self.started = started
        self.seconds = np.inf if settings.steps else 60 * settings.minutes
        # Loading the libraries shows how fast the machine is today. Finishing takes about as long.
        self.finishing_seconds = 1.5 * (time.monotonic() - started) + 1 + 0.6 * settings.minutes

    def run(
        self, labels: Labels, guesses: Sequence[LabelledPage] = (), report: Report = lambda _: None
    ) -> dict[str, Any]:
        """Train, and return what the notebook should record. `report` is given the loss curve."""
        settings = self.settings
        torch.set_num_threads(1)  # A learner spreads its own work over the cores.
        torch.manual_seed(settings.seed)
        cv2.setNumThreads(1)
        deadline = time.monotonic() + LOADING_SHARE * self.seconds
        corpus = gather(labels, Random(settings.seed), deadline, guesses)
        if not any(example.text for example in corpus.examples):
            reasons = (f"Left out: {count:,} {why}." for why, count in corpus.left_out.items())
            raise BadFile(" ".join(["There is no labelled text to learn from.", *reasons]))
        # From all the labels, so that it is the same after a crash, however many were loaded.
        texts = [crop.text for crop in labels.crops]
        texts += [word.text for page in (*labels.pages, *guesses) for word in page.words]
        alphabet = grown_alphabet(self.parent.manifest.alphabet, texts)
        stretch = max(self.parent.manifest.stretch, _stretch_for(corpus))
        position = checkpoint.position_in(self.out / CHECKPOINT, self._recipe(texts))
        resumed = position.steps > 0
        rng = Random(f"{settings.seed} {position.steps}")
        mixer = Mixer(corpus, alphabet, self._fonts(), rng, stretch)
        learners = self._learners(mixer, alphabet, has_pages=bool(corpus.pages))
        self._learn(learners, mixer, position, report)

        record = {
            "samples": corpus.labels,
            "pages": len(corpus.pages),
            "left_out": dict(corpus.left_out),
            "new_characters": alphabet.characters[len(self.parent.manifest.alphabet) :],
            "minutes": settings.minutes,
            "seed": settings.seed,
            "steps": position.steps,
            "resumed": resumed,
            "device": best_device().type,
            "code": code_version(),
        }
        provenance = {"parent": self.parent.manifest.provenance, "training": record}
        manifest = msgspec.structs.replace(
            self.parent.manifest,
            alphabet=alphabet.characters,
            stretch=stretch,
            provenance=provenance,
        )
        write_folder(self.out, self.parent, manifest, learners)
        held_out = self._calibrate(manifest, corpus)
        for leftover in self.out.glob(f"{Path(CHECKPOINT).stem}.*"):
            leftover.unlink()
        return record | {"held_out": held_out}

    def _recipe(self, texts: list[str]) -> str:
        weights = (self.parent.path / "recognizer.safetensors").read_bytes()
        settings = asdict(replace(self.settings, threads=0))
        return hashlib.sha256(weights + repr([settings, texts]).encode()).hexdigest()

    def _fonts(self) -> FontLibrary:
        files = font_files(self.settings.fonts) if self.settings.fonts else []
        deadline = time.monotonic() + LOADING_SHARE / 2 * self.seconds
        in_time = (file for file in files if time.monotonic() < deadline)
        return FontLibrary(font for file in in_time for font in load_font(file))

    def _learners(self, mixer: Mixer, alphabet: Alphabet, has_pages: bool) -> dict[str, Learner]:
        device = best_device()
        pairs = torch.tensor(alphabet.case_pairs(), device=device)

        def reading_loss(logits: Tensor, batch: Batch) -> Tensor:
            if self.settings.ignore_case:
                logits = fold_case(logits.float(), batch["real"], pairs)
            return ctc_loss(logits, batch["labels"], batch["length"])

        def finding_loss(scores: Tensor, batch: Batch) -> Tensor:
            return detector_loss(scores, batch["targets"])

        threads = 1 if device.type == "cuda" else self.settings.threads
        columns = 8192 if device.type == "cuda" else max(2048, STEP_COLUMNS // threads)
        net = grown_recognizer(self.parent, alphabet)
        strips = mixer.strips(columns, self.settings.ignore_case)
        learners = {"recognizer": Learner(net, strips, reading_loss, RECOGNIZER_RATE, threads)}
        if has_pages:
            detector, tiles = load_detector(self.parent), mixer.tiles(4)
            learners["detector"] = Learner(detector, tiles, finding_loss, DETECTOR_RATE, threads)
        return learners

    def _learn(
        self,
        learners: dict[str, Learner],
        mixer: Mixer,
        position: checkpoint.Position,
        report: Report,
    ) -> None:
        nets = nn.ModuleDict({name: learner.net for name, learner in learners.items()})
        if position.steps:
            checkpoint.restore(self.out / CHECKPOINT, nets)
        reader, finder = learners["recognizer"], learners.get("detector")
        began = saved = reported = time.monotonic()
        first, zero = position.progress, self.started - position.seconds
        available = max(zero + self.seconds - self.finishing_seconds - began, 1e-3)
        while position.progress < 1:
            mixer.progress = position.progress
            share = min(1, (1 - position.progress) / (1 - LEVEL_UNTIL))
            reader.step(share)
            if finder and position.steps % DETECTOR_EVERY == 0:
                finder.step(share)
            now = time.monotonic()
            position.steps += 1
            position.seconds = now - zero
            if self.settings.steps:
                position.progress = position.steps / self.settings.steps
            else:
                position.progress = min(1, first + (1 - first) * (now - began) / available)
            if now > saved + min(CHECKPOINT_SECONDS, self.seconds / 5):
                checkpoint.write(self.out / CHECKPOINT, nets, position)
                saved = now
            if (
                now > reported + max(REPORT_SECONDS, 60 * self.settings.minutes / MOST_REPORTS)
                or position.progress >= 1
            ):
                where = {
                    "seconds": round(position.seconds, 1),
                    "progress": round(position.progress, 4),
                }
                losses = {
                    "loss": reader.mean_loss(),
                    "detector_loss": finder and finder.mean_loss(),
                }
                report(where | losses)
                reported = now

    def _calibrate(self, manifest: Manifest, corpus: Corpus) -> dict[str, Any] | None:
        """Refit confidence to the user's data, and return the scores before and after the run."""
        if not corpus.held_out:
            return None
        before, after = (
            Trial(folder, corpus.held_out, self.settings.threads)
            for folder in (self.parent, ModelFolder.open(self.out))
        )
        if calibration := after.calibration():
            write_manifest(self.out, msgspec.structs.replace(manifest, calibration=calibration))
        return {"samples": len(corpus.held_out), "before": before.scores(), "after": after.scores()}


def _stretch_for(corpus: Corpus) -> float:
    """Enough to leave nine labels in ten a third more frames than they need."""
    crowding = [columns_needed(each.text) / each.columns for each in corpus.examples]
    return round(min(float(np.quantile(crowding, 0.9)) * 4 / 3, 3), 1)


def code_version() -> str:
    """The release, and a digest of the library's source for telling checkouts apart."""
    sources = sorted(Path(ocr_bridge.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return f"{metadata.version('dropturk')}+{digest[:8]}, PyTorch {torch.__version__}"
