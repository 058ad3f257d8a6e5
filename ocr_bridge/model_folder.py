"""A model is one self-contained folder, which holds no code and no pickle.

model.json               format version, alphabet, preprocessing, calibration, provenance
recognizer.onnx          int8 serving weights
detector.onnx
recognizer.safetensors   float weights to train on from
detector.safetensors
lexicon.txt.gz           the words for text in English or in no known language, commonest first

These are optional:

western.onnx             a second recogniser, for doubtful words in Western print
western.safetensors
words.pack               a word list for each language, and an index of their commonest words
"""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from ocr_bridge.errors import BadFile

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

BUNDLED = Path(__file__).with_name("weights")
FORMAT = 1
MANIFEST, LEXICON = "model.json", "lexicon.txt.gz"
# It is a zip by another name, or unpacking a zipped model folder would unpack it too.
WORD_LISTS, COMMONEST = "words.pack", "commonest"
NETWORKS = ("recognizer", "detector")
REQUIRED_FILES = (
    MANIFEST,
    LEXICON,
    *(f"{n}.{k}" for n in NETWORKS for k in ("onnx", "safetensors")),
)
WESTERN_FILES = ("western.onnx", "western.safetensors")
FILES = (*REQUIRED_FILES, *WESTERN_FILES, WORD_LISTS)
_LARGEST_LEXICON = 20_000_000


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    alphabet: str
    # Crops are widened by this much. Cramped writing needs more than the usual step per letter.
    stretch: Annotated[float, msgspec.Meta(ge=0.5, le=4)] = 1.0
    # Slope and intercept that turn the network's log-odds of a word into true ones.
    calibration: tuple[float, float] = (1.0, 0.0)
    # The same for words in ASCII, if it differs. The doubt about those is mostly over accents
    # that are not there.
    ascii_calibration: tuple[float, float] | None = None
    provenance: dict[str, Any] = {}


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path | None = None) -> "ModelFolder":
        """The bundled model, unless `path` names another."""
        path = Path(path or BUNDLED)
        if missing := [name for name in REQUIRED_FILES if not (path / name).is_file()]:
            raise BadFile(f"{path} is not a model folder: it has no {missing[0]}.")
        try:
            fields = msgspec.json.decode((path / MANIFEST).read_bytes(), type=dict)
            if fields.get("format") != FORMAT:
                raise BadFile(
                    f"The model in {path} has format {fields.get('format')}, "
                    f"and this version reads format {FORMAT}."
                )
            return cls(path, msgspec.convert(fields, Manifest))
        except msgspec.MsgspecError as error:
            raise BadFile(f"{path / MANIFEST} is damaged: {error}.") from error

    def session(self, network: str, threads: int) -> "InferenceSession":
        return open_session(self.path / f"{network}.onnx", threads)

    def lexicon(self) -> list[str]:
        try:
            with gzip.open(self.path / LEXICON, "rt", encoding="utf-8") as file:
                return file.read(_LARGEST_LEXICON).split()
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise BadFile(f"{self.path / LEXICON} is damaged: {error}.") from error

    @property
    def has_western(self) -> bool:
        return (self.path / WESTERN_FILES[0]).is_file()

    def words_of(self, language: str) -> list[str]:
        """In lower case, the commonest first."""
        return self._word_list(language).split()

    def commonest_words(self) -> dict[str, list[str]]:
        """By language, for those whose lists come from counts and so can weigh readings."""
        rows = self._word_list(COMMONEST).splitlines() if (self.path / WORD_LISTS).exists() else []
        return {row[0]: row[1:] for row in map(str.split, rows) if row}

    @cached_property
    def _word_lists(self) -> bytes:
        """Kept in memory, because a page is read in a sandbox that cannot open this folder."""
        return (self.path / WORD_LISTS).read_bytes()

    def _word_list(self, name: str) -> str:
        try:
            with (
                zipfile.ZipFile(io.BytesIO(self._word_lists)) as archive,
                archive.open(name) as file,
            ):
                return file.read(_LARGEST_LEXICON).decode()
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
            raise BadFile(f"{self.path / WORD_LISTS} is damaged: {error}.") from error


def files_in(folder: Path) -> list[Path]:
    """The model's own files, without whatever else lies beside them."""
    return [folder / name for name in FILES if (folder / name).is_file()]


def open_session(file: Path, threads: int) -> "InferenceSession":
    import onnxruntime  # slow, and the platform's web process only ever opens the manifest

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or os.cpu_count()
    options.log_severity_level = 4
    # Hardly two inputs share a shape, so a plan kept for each would only grow.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise BadFile(f"{file} is damaged: ONNX Runtime cannot load it.") from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")


def write_lexicon(folder: Path, words: list[str]) -> None:
    (folder / LEXICON).write_bytes(gzip.compress("\n".join(words).encode(), mtime=0))


def write_word_lists(folder: Path, lists: dict[str, list[str]], counted: Sequence[str]) -> None:
    """`counted` names the lists that are in true order of frequency."""
    commonest = [" ".join([language, *lists[language][:300]]) for language in counted]
    with zipfile.ZipFile(folder / WORD_LISTS, "w") as archive:
        for name, rows in (lists | {COMMONEST: commonest}).items():
            archive.writestr(zipfile.ZipInfo(name), "\n".join(rows), zipfile.ZIP_DEFLATED, 9)
