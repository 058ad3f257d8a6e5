"""How hard to train, going by how badly the starting model reads the user's labels."""

from dataclasses import dataclass
from typing import Self

FOREIGN_CER = 25  # percent


@dataclass(frozen=True)
class Plan:
    rate: float
    # Of the columns in a batch, where there are labels enough.
    real_share: float
    distortion: float
    # The weight of the loss for differing from the parent, on synthetic words that it could read.
    distillation: float
    # A few labels are soon learnt by heart, and more steps would only wear away the rest.
    most_steps: int

    @classmethod
    def for_error(cls, cer: float, steps_a_pass: float) -> Self:
        """Familiar print needs a light touch. A new hand or script is worth some forgetting,
        but a few labels are seen so often that most of the effort can go to remembering."""
        novelty = min(cer / FOREIGN_CER, 1)
        plenty = min(steps_a_pass / 400, 1)
        enough = min(steps_a_pass / 200, 1)
        return cls(
            rate=round(max(1.1e-4 + 1.9e-4 * plenty, 4e-4 * novelty), 6),
            real_share=round(0.55 + (0.07 + 0.13 * novelty) * enough, 2),
            distillation=round(3 + 3 * novelty * (1 - enough), 2),
            distortion=round(0.9 + 0.6 * novelty, 2),
            most_steps=round(100 + 900 * novelty**2 + steps_a_pass * (30 + 220 * novelty**2)),
        )
