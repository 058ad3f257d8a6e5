"""The two networks. Both take grey pixels from 0 to 255, shaped (batch, 1, height, width)."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from ocr_bridge.detect.maps import CHANNELS

Pair = int | tuple[int, int]


def conv(
    inputs: int, outputs: int, kernel: Pair = 3, stride: Pair = 1, padding: Pair = 1
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int, kernel: Pair = 3, padding: Pair = 1) -> None:
        super().__init__()
        self.first = conv(channels, channels, kernel, 1, padding)
        self.second = conv(channels, channels, kernel, 1, padding)[:2]
        nn.init.constant_(self.second.get_parameter("1.weight"), 0.2)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(x + self.second(self.first(x)))


def centred(pixels: Tensor) -> Tensor:
    """Mid grey becomes zero, so a crop's padding and a convolution's look alike."""
    return (pixels.float() - 128) / 128


class RecognizerNet(nn.Module):
    """CNN + BiLSTM for CTC: strips 32 high -> logits (batch, width / 4, classes).

    Most of the context comes from convolutions, which run in int8 at several times the speed of
    an LSTM. One narrow LSTM carries what is far away, such as case and letter spacing.
    """

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            conv(1, 32, 4, 2),
            conv(32, 64, 3, 2),
            Residual(64),
            conv(64, 128, 3, (2, 1)),
            Residual(128),
            conv(128, 128, 3, (2, 1)),
            conv(128, 256, (2, 3), 1, (0, 1)),
            Residual(256, (1, 3), (0, 1)),
            Residual(256, (1, 3), (0, 1)),
        )
        self.narrow = nn.Conv2d(256, 128, 1)
        self.lstm = nn.LSTM(128, 128, bidirectional=True)
        self.head = nn.Linear(256, classes)

    def with_classes(self, classes: int) -> "RecognizerNet":
        """A copy with room for more classes after those that it has."""
        wider, state = RecognizerNet(classes), self.state_dict()
        for name in ("head.weight", "head.bias"):
            state[name] = torch.cat([state[name], wider.state_dict()[name][len(state[name]) :]])
        wider.load_state_dict(state)
        return wider

    def forward(self, pixels: Tensor) -> Tensor:
        near = self.features(centred(pixels))
        frames = self.narrow(near).squeeze(2).permute(2, 0, 1)
        on_cpu = pixels.device.type == "cpu"
        with nullcontext() if on_cpu else torch.autocast("cuda", enabled=False):
            far, _ = self.lstm(frames if on_cpu else frames.float())
        with torch.autocast(pixels.device.type, enabled=False):
            return self.head(near.squeeze(2).permute(0, 2, 1) + far.transpose(0, 1).float())


class DetectorNet(nn.Module):
    """A small U-Net: pages with sides divisible by 16 -> `detect.maps` at half their size.

    It works at a quarter of the size and less, and writes each 2x2 block of a map as four channels.
    """

    def __init__(self) -> None:
        super().__init__()
        self.down4 = nn.Sequential(conv(1, 32, 6, 4), conv(32, 32))
        self.down8 = nn.Sequential(conv(32, 64, 3, 2), Residual(64))
        self.down16 = nn.Sequential(conv(64, 128, 3, 2), Residual(128), Residual(128))
        self.lift16 = conv(128, 64, 1, 1, 0)
        self.up8 = conv(64, 64)
        self.lift8 = conv(64, 32, 1, 1, 0)
        self.up4 = nn.Sequential(conv(32, 32), conv(32, 32))
        self.head = nn.Conv2d(32, 4 * CHANNELS, 1)

    def forward(self, pixels: Tensor) -> Tensor:
        at4 = self.down4(centred(pixels))
        at8 = self.down8(at4)
        at8 = self.up8(at8 + _doubled(self.lift16(self.down16(at8))))
        at4 = self.up4(at4 + _doubled(self.lift8(at8)))
        return functional.pixel_shuffle(self.head(at4), 2)


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2.0).to(x.dtype)
