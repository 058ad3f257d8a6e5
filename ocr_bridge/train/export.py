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
from ocr_bridge.train.networks import DetectorNet, RecognizerNet

# The parts of each network that run in int8 with fixed ranges, by their nodes' names in ONNX.
_INT8 = {
    RecognizerNet: ("/features", "/narrow", "/head/MatMul"),
    DetectorNet: ("/down", "/lift", "/up", "/Add", "/Resize"),
}


def load_recognizer(model: ModelFolder, name: str = "recognizer") -> RecognizerNet:
    state = load_file(model.path / f"{name}.safetensors")
    net = RecognizerNet(len(state["head.bias"]))
    net.load_state_dict(state)
    return net


def load_detector(model: ModelFolder) -> DetectorNet:
    net = DetectorNet()
    net.load_state_dict(load_file(model.path / "detector.safetensors"))
    return net


def save_network(
    net: RecognizerNet | DetectorNet,
    folder: Path,
    name: str,
    examples: Sequence[np.ndarray],
    int8: bool = True,
) -> None:
    """Write a network's float and serving weights into a model folder, as `name`.

    `examples` are some dozens of its inputs, strips or tiles, which set the int8 ranges.
    """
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
            _quantize_lstm(folder / plain.name)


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
            # Scores range too widely for eight bits, so the last layer gives them as floats.
            extra_options={
                "CalibMovingAverage": True,
                "OpTypesToExcludeOutputQuantization": ["MatMul"],
            },
        )
    finally:
        logging.disable(logging.NOTSET)


def _quantize_lstm(file: Path) -> None:
    """Its input's range is found in each call, which is why strips are read one at a time.

    ONNX Runtime's `quantize_dynamic` does the same, but opens files in a way that the sandbox bars.
    """
    model = onnx.load(file)
    graph = model.graph
    tensors = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    # The exporter stores equal weights once, and names the copies through Identity nodes.
    originals = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Identity"}
    for node in (node for node in graph.node if node.op_type == "LSTM"):
        node.op_type, node.domain = "DynamicQuantizeLSTM", "com.microsoft"
        node.input.extend([""] * (8 - len(node.input)))
        for place in (1, 2):  # the weights of the input, and those of the state
            name = node.input[place]
            weights = tensors[originals.get(name, name)].transpose(0, 2, 1)
            scales = np.abs(weights).max(1) / 63 + 1e-12
            parts = {
                f"{name}_int8": np.rint(weights / scales[:, None]).astype(np.int8),
                f"{name}_scale": scales,
                f"{name}_zero": np.zeros_like(scales, np.int8),
            }
            graph.initializer.extend(map(onnx.numpy_helper.from_array, parts.values(), parts))
            node.input[place], *appended = parts
            node.input.extend(appended)
    used = {name for node in graph.node for name in node.input}
    for tensor in [tensor for tensor in graph.initializer if tensor.name not in used]:
        graph.initializer.remove(tensor)
    del model.graph.value_info[:]
    if all(opset.domain != "com.microsoft" for opset in model.opset_import):
        model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, file)
