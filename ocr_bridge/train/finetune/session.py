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
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

import ocr_bridge
from ocr_bridge.engines.native import NativeEngine
from ocr_bridge.errors import BadFile
from ocr_bridge.formats import LabelledPage, Labels
from ocr_bridge.model_folder import Manifest, ModelFolder, write_manifest
from ocr_bridge.recognize.alphabet import Alphabet
from ocr_bridge.synth.fonts import FontLibrary, font_files, load_font
from ocr_bridge.train.devices import Batch, best_device
from ocr_bridge.train.export import load_detector
from ocr_bridge.train.finetune import CHECKPOINT, checkpoint
from ocr_bridge.train.finetune.clock import Clock
from ocr_bridge.train.finetune.corpus import Corpus, gather
from ocr_bridge.train.finetune.finishing import Trial, keep_better_detector, write_folder
from ocr_bridge.train.finetune.growth import grown_alphabet, grown_recognizer
from ocr_bridge.train.finetune.learner import Learner
from ocr_bridge.train.finetune.mixing import Mixer
from ocr_bridge.train.finetune.plan import Plan
from ocr_bridge.train.finetune.reading_loss import ReadingLoss
from ocr_bridge.train.losses import detector_loss

Report = Callable[[dict[str, Any]], object]

FONTS = Path(__file__).with_name("fonts")
PLAN_SAMPLE = 300
STEP_COLUMNS = 4096
LEVEL_UNTIL = 0.3  # of the run, after which the rate falls to nothing
DETECTOR_EVERY = 8  # steps of the recogniser
LOADING_SHARE, TRIAL_SHARE = 0.2, 0.007  # of the time, at most
# Seconds. A trainer whose reader has died finds out at its next report, and ends.
QUICKEST_REPORT, SLOWEST_REPORT = 1, 10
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

    def __init__(self, parent: ModelFolder, out: Path, settings: Settings, started: float) -> None:
        self.parent, self.out, self.settings = parent, out, settings
        self.clock = Clock(started, settings.minutes, settings.steps)

    def run(
        self, labels: Labels, guesses: Sequence[LabelledPage] = (), report: Report = lambda _: None
    ) -> dict[str, Any]:
        """Train, and return what the notebook should record. `report` is given the loss curve."""
        settings = self.settings
        torch.set_num_threads(1)  # A learner spreads its own work over the cores.
        torch.manual_seed(settings.seed)
        cv2.setNumThreads(1)
        corpus = gather(labels, Random(settings.seed), self.clock.after(LOADING_SHARE), guesses)
        if not any(example.text for example in corpus.examples):
            reasons = (f"Left out: {count:,} {why}." for why, count in corpus.left_out.items())
            raise BadFile(" ".join(["There is no labelled text to learn from.", *reasons]))
        # From all the labels, so that it is the same after a crash, however many were loaded.
        texts = [crop.text for crop in labels.crops]
        texts += [word.text for page in (*labels.pages, *guesses) for word in page.words]
        alphabet = grown_alphabet(self.parent.manifest.alphabet, texts)
        position = checkpoint.position_in(self.out / CHECKPOINT, self._recipe(texts))
        resumed = position.steps > 0
        rng = Random(f"{settings.seed} {position.steps}")
        mixer = Mixer(corpus, alphabet, self._fonts(), rng, self._plan(corpus))
        learners = self._learners(mixer, alphabet, has_pages=bool(corpus.pages))
        self._learn(learners, mixer.plan, position, report)

        record = {
            "samples": corpus.labels,
            "pages": len(corpus.pages),
            "left_out": dict(corpus.left_out),
            "new_characters": alphabet.characters[len(self.parent.manifest.alphabet) :],
            "minutes": settings.minutes,
            "seed": settings.seed,
            "plan": asdict(mixer.plan),
            "steps": position.steps,
            "resumed": resumed,
            "device": best_device().type,
            "code": code_version(),
        }
        provenance = {"parent": self.parent.manifest.provenance, "training": record}
        manifest = msgspec.structs.replace(
            self.parent.manifest,
            alphabet=alphabet.characters,
            provenance=provenance,
        )
        write_folder(self.out, self.parent, manifest, learners)
        is_tuned = bool(corpus.pages) and keep_better_detector(
            self.out, self.parent, corpus.pages, settings.threads, self.clock.after(TRIAL_SHARE)
        )
        held_out = self._calibrate(manifest, corpus)
        for leftover in self.out.glob(f"{Path(CHECKPOINT).stem}.*"):
            leftover.unlink()
        return record | {"tuned_detector": is_tuned, "held_out": held_out}

    def _recipe(self, texts: list[str]) -> str:
        weights = (self.parent.path / "recognizer.safetensors").read_bytes()
        settings = asdict(replace(self.settings, threads=0))
        return hashlib.sha256(weights + repr([settings, texts]).encode()).hexdigest()

    def _plan(self, corpus: Corpus) -> Plan:
        """The corpus is in random order by page, so every nth example is a fair sample."""
        sample = corpus.examples[:: 1 + len(corpus.examples) // PLAN_SAMPLE]
        steps_a_pass = sum(example.columns for example in corpus.examples) / STEP_COLUMNS
        return Plan.for_error(Trial(self.parent, sample, 1).scores()["cer"], steps_a_pass)

    def _fonts(self) -> FontLibrary:
        files = font_files(FONTS) + (font_files(self.settings.fonts) if self.settings.fonts else [])
        deadline = self.clock.after(LOADING_SHARE / 2)
        in_time = (file for file in files if time.monotonic() < deadline)
        return FontLibrary(font for file in in_time for font in load_font(file))

    def _learners(self, mixer: Mixer, alphabet: Alphabet, has_pages: bool) -> dict[str, Learner]:
        device = best_device()

        def finding_loss(scores: Tensor, batch: Batch) -> Tensor:
            return detector_loss(scores, batch["targets"])

        threads = 1 if device.type == "cuda" else self.settings.threads
        columns = 8192 if device.type == "cuda" else max(2048, STEP_COLUMNS // threads)
        try:
            net, detector = grown_recognizer(self.parent, alphabet), load_detector(self.parent)
        except (SafetensorError, RuntimeError, KeyError) as error:
            raise BadFile("The starting model's float weights are damaged.") from error
        reading_loss = ReadingLoss(
            self.parent, alphabet, mixer.plan.distillation, self.settings.ignore_case
        )
        strips = mixer.strips(columns, self.settings.ignore_case)
        learners = {"recognizer": Learner(net, strips, reading_loss, mixer.plan.rate, threads)}
        if has_pages:
            tiles = mixer.tiles(4, NativeEngine(self.parent.path))
            learners["detector"] = Learner(
                detector, tiles, finding_loss, mixer.plan.rate / 2, threads
            )
        return learners

    def _learn(
        self,
        learners: dict[str, Learner],
        plan: Plan,
        position: checkpoint.Position,
        report: Report,
    ) -> None:
        nets = nn.ModuleDict({name: learner.net for name, learner in learners.items()})
        if position.steps:
            checkpoint.restore(self.out / CHECKPOINT, nets)
        reader, finder = learners["recognizer"], learners.get("detector")
        report_seconds = min(max(self.settings.minutes / 2, QUICKEST_REPORT), SLOWEST_REPORT)
        saved = reported = position.seconds
        self.clock.begin(position)
        while position.progress < 1:
            share = min(1, (1 - position.progress) / (1 - LEVEL_UNTIL))
            reader.step(share)
            if finder and position.steps % DETECTOR_EVERY == 0:
                finder.step(share)
            self.clock.tick(position, plan.most_steps)
            if position.seconds > saved + min(CHECKPOINT_SECONDS, self.clock.seconds / 5):
                checkpoint.write(self.out / CHECKPOINT, nets, position)
                saved = position.seconds
            if position.seconds > reported + report_seconds or position.progress >= 1:
                point = {
                    "seconds": round(position.seconds, 1),
                    "progress": round(position.progress, 4),
                    "loss": reader.mean_loss(),
                    "detector_loss": finder and finder.mean_loss(),
                }
                report(point)
                reported = position.seconds

    def _calibrate(self, manifest: Manifest, corpus: Corpus) -> dict[str, Any] | None:
        """Refit confidence to the user's data, and return the scores before and after the run."""
        if not corpus.held_out:
            return None
        before, after = (
            Trial(folder, corpus.held_out, self.settings.threads)
            for folder in (self.parent, ModelFolder.open(self.out))
        )
        if calibration := after.calibration():
            fitted = msgspec.structs.replace(
                manifest, calibration=calibration, ascii_calibration=None
            )
            write_manifest(self.out, fitted)
        return {"samples": len(corpus.held_out), "before": before.scores(), "after": after.scores()}


def code_version() -> str:
    """The release, and a digest of the library's source for telling checkouts apart."""
    sources = sorted(Path(ocr_bridge.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    return f"{metadata.version('dropturk')}+{digest[:8]}, PyTorch {torch.__version__}"
