"""Training one field network. Pages are few, so most of this keeps it from memorising them."""

from collections.abc import Callable, Sequence
from statistics import fmean

import torch
from torch import Tensor
from torch.nn import functional

from ocr_bridge.fields.features import MAKE_UP_FEATURES
from ocr_bridge.train.field_network import FieldNet

PAGES_PER_STEP = 4
EPOCHS, MIN_STEPS, MAX_STEPS = 36, 500, 4000
LEARNING_RATE = 5e-3
REPORTS = 10
# The shares of each kind of input that are hidden in a step, so that none is relied on alone.
HIDDEN_SPELLINGS, HIDDEN_TOKENS, HIDDEN_MEASURES, HIDDEN_CONTEXTS = 0.3, 0.15, 0.25, 0.15
MEASURE_NOISE = 0.2
# The shares of values' tokens, and of the others, whose text is swapped in a step.
SWAPPED_VALUES, SWAPPED_OTHERS = 0.3, 0.15

# A page's spellings, measures, contexts, tags and joins.
PageTensors = list[Tensor]


class Swapper:
    """Gives tokens the text of others with the same tag (label-wise token replacement).

    See Dai and Adel, "An Analysis of Simple Data Augmentation for Named Entity Recognition" (2020).
    """

    def __init__(self, pages: Sequence[PageTensors]) -> None:
        spellings, measures, _, tags, _ = map(torch.cat, zip(*pages, strict=True))
        by_tag = tags.argsort(stable=True)
        self.spellings, self.make_up = spellings[by_tag], measures[by_tag, :MAKE_UP_FEATURES]
        self.counts = tags.bincount()
        self.starts = self.counts.cumsum(0) - self.counts

    def swap(self, spellings: Tensor, measures: Tensor, tags: Tensor) -> tuple[Tensor, Tensor]:
        others = self.starts[tags] + (torch.rand(len(tags)) * self.counts[tags]).long()
        share = torch.where(tags > 0, SWAPPED_VALUES, SWAPPED_OTHERS)
        chosen = (torch.rand(len(tags)) < share)[:, None]
        make_up = torch.where(chosen, self.make_up[others], measures[:, :MAKE_UP_FEATURES])
        measures = torch.cat([make_up, measures[:, MAKE_UP_FEATURES:]], 1)
        return torch.where(chosen, self.spellings[others], spellings), measures


def train(
    pages: Sequence[PageTensors],
    vocabulary: int,
    fields: int,
    report: Callable[[float, float], None],
) -> FieldNet:
    """`report` is called `REPORTS` times, with the share that is done and the loss."""
    net = FieldNet(vocabulary, torch.cat([page[1] for page in pages]), pages[0][2].shape[1], fields)
    steps = min(max(EPOCHS * len(pages) // PAGES_PER_STEP, MIN_STEPS), MAX_STEPS)
    optimiser = torch.optim.AdamW(net.parameters(), LEARNING_RATE, weight_decay=0.1, fused=True)
    swapper, losses = Swapper(pages), []
    waiting: list[int] = []
    for step in range(1, steps + 1):
        while len(waiting) < PAGES_PER_STEP:
            waiting += torch.randperm(len(pages)).tolist()
        loss = _loss(net, [pages[waiting.pop(0)] for _ in range(PAGES_PER_STEP)], swapper)
        warm_up, cool_down = step / (0.1 * steps), (steps + 1 - step) / (0.9 * steps)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(warm_up, cool_down)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 1.0, foreach=True)
        optimiser.step()
        losses.append(loss.item())
        if step * REPORTS // steps > (step - 1) * REPORTS // steps:
            report(step / steps, fmean(losses))
            losses.clear()
    return net.eval()


def _loss(net: FieldNet, pages: Sequence[PageTensors], swapper: Swapper) -> Tensor:
    """The pages are laid end to end, and each one's contexts are moved along with it."""
    spellings, measures, contexts, tags, joins = map(torch.cat, zip(*pages, strict=True))
    sizes = torch.tensor([len(page[0]) for page in pages])
    contexts = contexts + (sizes.cumsum(0) - sizes).repeat_interleave(sizes)[:, None, None]
    spellings, measures = swapper.swap(spellings, measures, tags)

    spellings = spellings * _kept(HIDDEN_SPELLINGS, *spellings.shape)
    spellings = spellings * _kept(HIDDEN_TOKENS, len(spellings), 1)
    measures = torch.where(_kept(HIDDEN_MEASURES, *measures.shape), measures, net.mean)
    measures = measures + MEASURE_NOISE * net.spread * torch.randn(measures.shape)
    scores = net(spellings, measures, contexts * _kept(HIDDEN_CONTEXTS, *contexts.shape[:2], 1))

    # Between two tokens of no field, nothing says whether they belong together.
    is_at_a_value = ((tags > 0) | (tags.roll(1) > 0)).float()
    join_loss = functional.binary_cross_entropy_with_logits(scores[:, -1], joins, is_at_a_value)
    return functional.cross_entropy(scores[:, :-1], tags, label_smoothing=0.05) + join_loss


def _kept(share_hidden: float, *shape: int) -> Tensor:
    return torch.rand(shape) > share_hidden
