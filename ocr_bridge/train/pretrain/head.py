"""The output layer while it learns hundreds of new letters, many of them old ones with marks."""

import unicodedata

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from ocr_bridge.recognize.alphabet import UNKNOWN, Alphabet
from ocr_bridge.recognize.twins import latin_twin
from ocr_bridge.scripts import script_of_character
from ocr_bridge.synth.glyphs import base_letter

_NEW_LETTER_HANDICAP = 2.0  # nats


class SharedParts(nn.Module):
    """Adds to each class's weights those of its shape, its marks and its script.

    What is learnt of the breve on one letter then helps with every letter that has a breve.
    """

    def __init__(self, alphabet: Alphabet, features: int) -> None:
        super().__init__()
        parts = [set(), *map(_parts, alphabet.characters)]
        names = sorted(set().union(*parts))
        self.has: Tensor
        self.register_buffer("has", torch.tensor([[float(n in p) for n in names] for p in parts]))
        self.parts = nn.Parameter(torch.zeros(len(names), features))

    def forward(self, own: Tensor) -> Tensor:
        return own + self.has @ self.parts


def start_new_letters(head: nn.Linear, old: Alphabet, new: Alphabet) -> None:
    """Each starts as a less likely copy of what the old recogniser took it for."""
    with torch.no_grad():
        for character in new.characters[len(old.characters) :]:
            like = [old.classes[c] for c in _shape(character) if c in old.classes]
            if not like or script_of_character(character) != "Latn":
                like.append(old.classes[UNKNOWN])
            head.weight[new.classes[character]] = head.weight[like].mean(0)
            head.bias[new.classes[character]] = head.bias[like].mean() - _NEW_LETTER_HANDICAP


def share_parts(head: nn.Linear, alphabet: Alphabet) -> None:
    parametrize.register_parametrization(head, "weight", SharedParts(alphabet, head.in_features))


def _shape(character: str) -> str:
    return latin_twin(base_letter(character) or unicodedata.normalize("NFKC", character)[0])


def _parts(character: str) -> set[str]:
    if character.isdigit():
        return {_shape(character)} | (set() if character.isascii() else {"superscript"})
    if not character.isalpha():
        return set()
    marks = unicodedata.normalize("NFD", character)[1:]
    return {_shape(character), script_of_character(character), *marks}
