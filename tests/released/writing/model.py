"""A whole model folder whose weights are nearly all zero, so that it packs into a few kilobytes.

Its recogniser is set by hand to write one letter for each dark bar. Its detector finds nothing.
"""

import numpy as np
import torch
from torch import nn

from ocr_bridge.model_folder import Manifest, write_lexicon, write_manifest
from ocr_bridge.recognize.alphabet import LATIN, Alphabet
from ocr_bridge.train.export import save_network
from ocr_bridge.train.networks import DetectorNet, RecognizerNet, Residual

LETTER = "Ж"


def write_folder(folder):
    folder.mkdir()
    alphabet = Alphabet(LATIN + LETTER)
    stripes = np.tile(np.repeat(np.uint8([0, 255]), 16), (32, 2))
    with torch.no_grad():
        save_network(bar_reader(alphabet), folder, [stripes])
        detector = zeroed(DetectorNet())
        detector.head.bias.fill_(-10)
        save_network(detector, folder, [stripes])
    write_lexicon(folder, ["the", "total"])
    write_manifest(folder, Manifest(alphabet=alphabet.characters, calibration=(0.8, 1.1)))


def zeroed(net):
    for weights in net.parameters():
        weights.zero_()
    return net


def bar_reader(alphabet):
    """The first channel of each layer passes on how dark the strip is."""
    net = zeroed(RecognizerNet(len(alphabet)))
    for depth, block in enumerate(net.features):
        if isinstance(block, Residual):
            continue
        convolution, norm, _ = block
        rows = convolution.kernel_size[0]
        convolution.weight[0, 0, :, 1] = (1 if depth else -1) / rows
        nn.init.ones_(norm.weight)
    net.head.bias.fill_(-20)
    net.head.bias[0] = 8
    net.head.bias[alphabet.classes[LETTER]] = 0
    net.head.weight[alphabet.classes[LETTER], 0] = 40
    return net
