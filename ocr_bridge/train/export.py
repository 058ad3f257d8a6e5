"""Networks to and from a model folder."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from safetensors.torch import load_file, save

from ocr_bridge.model_folder import ModelFolder
from ocr_bridge.recognize.alphabet import Alphabet
from ocr_bridge.train.networks import DetectorNet, RecognizerNet

# The parts of each network that run in int8, by the names that their nodes get in ONNX. The LSTM
# stays in float: its int8 form picks a scale for each batch, so a reading would depend on others.
_INT8 = {
    RecognizerNet: ("/features", "/narrow"),
    DetectorNet: ("/down", "/lift", "/up", "/Add", "/Resize"),
}


def load_recognizer(model: ModelFolder, alphabet: Alphabet | None = None) -> RecognizerNet:
    """The float recogniser. `alphabet` may add characters after those that the model has."""
    state = load_file(model.path / "recognizer.safetensors")
    net = RecognizerNet(len(alphabet or Alphabet(model.manifest.alphabet)))
    known = len(state["head.bias"])
    fresh = net.head.weight.detach()[known:]
    state["head.weight"] = torch.cat([state["head.weight"], fresh])
    state["head.bias"] = torch.cat([state["head.bias"], torch.zeros(len(fresh))])
    net.load_state_dict(state)
    return net


def load_detector(model: ModelFolder) -> DetectorNet:
    net = DetectorNet()
    net.load_state_dict(load_file(model.path / "detector.safetensors"))
    return net


def save_network(
    net: RecognizerNet | DetectorNet,
    folder: Path,
    examples: Sequence[np.ndarray],
    int8: bool = True,
) -> None:
    """Write a network's float and serving weights into a model folder.

    `examples` are some dozens of its inputs, strips or tiles, which set the int8 ranges.
    """
    name = "recognizer" if isinstance(net, RecognizerNet) else "detector"
    net = copy.deepcopy(net).cpu().float().eval()
    # Half precision halves the file. The vectors are few, and a variance may not fit in it.
    state = {k: (t.half() if t.ndim > 1 else t).contiguous() for k, t in net.state_dict().items()}
    (folder / f"{name}.safetensors").write_bytes(save(state))
    free = {0: "batch", 3: "width"} | ({2: "height"} if name == "detector" else {})
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        plain = Path(scratch if int8 else folder, f"{name}.onnx")
        torch.onnx.export(
            net,
            (torch.tensor(examples[0][None, None]),),
            plain,
            input_names=["pixels"],
            output_names=["scores"],
            dynamic_axes={"pixels": free},
            opset_version=17,
            dynamo=False,
        )
        if int8:
            _quantize(plain, folder / plain.name, _INT8[type(net)], examples)


class _Examples(quantization.CalibrationDataReader):
    def __init__(self, images: Iterable[np.ndarray]) -> None:
        self.feeds = ({"pixels": np.ascontiguousarray(image[None, None])} for image in images)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def _quantize(
    plain: Path, out: Path, parts: tuple[str, ...], examples: Sequence[np.ndarray]
) -> None:
    logging.disable(logging.WARNING)  # it advises a pre-processing step that the export has done
    try:
        quantization.quantize_static(
            plain,
            out,
            _Examples(examples),
            nodes_to_quantize=[
                n.name for n in onnx.load(plain).graph.node if n.name.startswith(parts)
            ],
            per_channel=True,
            # Seven-bit weights cannot overflow the 16-bit sums of processors without VNNI.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={"CalibMovingAverage": True},
        )
    finally:
        logging.disable(logging.NOTSET)
