"""The network that tags tokens with fields: a small relational graph convolution.

See Schlichtkrull et al., "Modeling Relational Data with Graph Convolutional Networks" (2018).
Here every relation of a token is one run of other tokens, so pooling it is a difference of two
cumulative sums, and the cost grows only with the number of tokens.
"""

import torch
from torch import Tensor, nn

WIDTH = 64
MESSAGE_WIDTH = 24
LAYERS = 3
DROPOUT = 0.15


class ContextLayer(nn.Module):
    def __init__(self, contexts: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.message = nn.Linear(WIDTH, MESSAGE_WIDTH)
        self.own = nn.Linear(WIDTH, WIDTH)
        self.heard = nn.Linear(contexts * MESSAGE_WIDTH, WIDTH, bias=False)
        self.out = nn.Sequential(nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(WIDTH, WIDTH))

    def forward(self, state: Tensor, starts: Tensor, ends: Tensor, scale: Tensor) -> Tensor:
        normed = self.norm(state)
        sums = nn.functional.pad(self.message(normed).cumsum(0), (0, 0, 1, 0))
        pooled = (sums.index_select(0, ends) - sums.index_select(0, starts)) * scale
        heard = self.heard(pooled.reshape(-1, self.heard.in_features))
        return state + self.out(self.own(normed) + heard)


class FieldNet(nn.Module):
    """Takes `Features` for N tokens, with each spelling as its place in the vocabulary.

    Gives (N, fields + 2) scores: no field, each field, and last whether the token continues the
    value of the token before it.
    """

    def __init__(self, vocabulary: int, measures: Tensor, contexts: int, fields: int) -> None:
        super().__init__()
        self.mean: Tensor
        self.spread: Tensor
        self.register_buffer("mean", measures.mean(0))
        self.register_buffer("spread", measures.std(0, correction=0).clamp(min=0.25))
        self.spelling = nn.Embedding(vocabulary + 1, WIDTH, padding_idx=0)
        self.spelling.weight.data *= 0.05
        self.measures = nn.Linear(measures.shape[1], WIDTH)
        self.dropout = nn.Dropout(DROPOUT)
        self.layers = nn.ModuleList(ContextLayer(contexts) for _ in range(LAYERS))
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, fields + 2))

    def forward(self, spellings: Tensor, measures: Tensor, contexts: Tensor) -> Tensor:
        starts, ends = contexts[:, :, 0].flatten(), contexts[:, :, 1].flatten()
        scale = (ends - starts).float().clamp(min=1).pow(-0.6)[:, None]
        state = self.spelling(spellings).sum(1)
        state = self.dropout(state + self.measures((measures - self.mean) / self.spread))
        for layer in self.layers:
            state = layer(state, starts, ends, scale)
        return self.head(state)


class Ensemble(nn.Module):
    """Probabilities from the mean of its members' scores, laid out as those are.

    The confidence is calibrated on single members. A mean of their probabilities would be softer
    than any one's, and so be taken for less sure than it is.
    """

    def __init__(self, members: list[FieldNet]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, spellings: Tensor, measures: Tensor, contexts: Tensor) -> Tensor:
        each = [member(spellings, measures, contexts) for member in self.members]
        scores = torch.stack(each).mean(0)
        return torch.cat([scores[:, :-1].softmax(1), scores[:, -1:].sigmoid()], 1)
