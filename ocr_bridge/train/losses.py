"""What the two networks are trained to lower."""

import torch
from torch import Tensor
from torch.nn import functional

from ocr_bridge.detect import maps
from ocr_bridge.train.tiles import SIZE_STEPS, WEIGHT


def fold_case(logits: Tensor, caseless: Tensor, pairs: Tensor) -> Tensor:
    """In the `caseless` samples, give each lower-case letter's chance to its capital.

    A label in capitals is then met by either case, and teaches neither. `pairs` is
    `Alphabet.case_pairs()`.
    """
    lower, upper = pairs.T
    either = torch.logaddexp(logits.index_select(2, lower), logits.index_select(2, upper))
    folded = logits.index_copy(2, upper, either).index_fill(2, lower, -1e4)
    return torch.where(caseless[:, None, None], folded, logits)


def ctc_loss(logits: Tensor, labels: Tensor, lengths: Tensor) -> Tensor:
    """The loss per character. Logits are (batch, frames, classes), labels (batch, longest)."""
    batch, frames, _ = logits.shape
    log_chances = logits.float().log_softmax(2).transpose(0, 1)
    losses = functional.ctc_loss(
        log_chances,
        labels,
        torch.full((batch,), frames),
        lengths,
        reduction="none",
        zero_infinity=True,
    )
    return losses.sum() / max(int(lengths.sum()), batch)


def detector_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """`targets` are the bytes that `tiles.draw_targets` makes, (batch, 6, height, width)."""
    scores, targets = scores.float(), targets.float()
    core, word, weight = (targets[:, i] / 255 for i in (maps.CORE, maps.WORD, WEIGHT))
    inside = core * weight
    measured = inside * (targets[:, maps.SIZE] > 0)
    directed = inside * (targets[:, maps.COS : maps.SIN + 1].sum(1) > 0)

    def mean(losses: Tensor, weights: Tensor) -> Tensor:
        return (losses * weights).sum() / (weights.sum() + 1)

    def entropy(channel: int, truth: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(
            scores[:, channel], truth, reduction="none"
        )

    size_error = scores[:, maps.SIZE] - (targets[:, maps.SIZE] - 128) / SIZE_STEPS
    turn_error = (
        scores[:, maps.COS : maps.SIN + 1] - (targets[:, maps.COS : maps.SIN + 1] - 128) / 127
    )
    return (
        4 * mean(entropy(maps.CORE, core), weight * (1 + core))
        + 0.7 * mean(entropy(maps.WORD, word), measured)
        + mean(size_error.abs(), measured)
        + 0.3 * mean(turn_error.square().sum(1), directed)
    )
