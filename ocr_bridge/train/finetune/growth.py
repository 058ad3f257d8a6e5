"""Making room in a recogniser for characters that it has never written."""

from collections.abc import Iterable

import torch

from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.recognize.alphabet import UNKNOWN, Alphabet
from ocr_bridge.train.export import load_recognizer
from ocr_bridge.train.networks import RecognizerNet


def grown_alphabet(characters: str, texts: Iterable[str]) -> Alphabet:
    """The old characters in their old places, then each new one in both of its cases."""
    new = set().union(*texts)
    new |= {other for c in new - set(characters) if len(other := c.swapcase()) == 1}
    return Alphabet(characters + "".join(sorted(new - set(characters))))


def grown_recognizer(parent: ModelFolder, alphabet: Alphabet) -> RecognizerNet:
    """New characters were read as unknown, so each starts as a less likely twin of that class."""
    net = load_recognizer(parent).with_classes(len(alphabet))
    new, unknown = slice(len(parent.manifest.alphabet) + 1, None), alphabet.classes[UNKNOWN]
    with torch.no_grad():
        net.head.weight[new] = net.head.weight[unknown] + 0.1 * net.head.weight[new]
        net.head.bias[new] = net.head.bias[unknown] - 1
    return net
