"""Fit the sentence editor's weights on the even-numbered tasks of crowd tables. Needs PyTorch.

python -m benchmarks.fit_consensus CROWD_FOLDER
"""

import random
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from benchmarks.consensus import Crowd, is_for_fitting, read_crowds, scored_words, simulated
from dropturk.quality.sentences.changes import propose
from dropturk.quality.sentences.drafts import Task, draft_by_vote
from dropturk.quality.sentences.editor import WEIGHTS, Editor
from dropturk.quality.sentences.habits import Usage, answer_traits

# Each table is used whole and thinned, so the editor also suits small tables with few answers.
THINNINGS = [
    (7, 1.0),
    (7, 1.0),
    (6, 1.0),
    (6, 1.0),
    (5, 1.0),
    (5, 0.3),
    (4, 1.0),
    (3, 1.0),
    (3, 0.1),
]
MOST_ANSWERS = 7
TRUSTS, UNITS, EPOCHS, BATCH = 6, 96, 4, 512

Example = tuple[Task, Usage, np.ndarray, list[str]]


def examples(crowd: Crowd, answers: int, share: float, rng: random.Random) -> list[Example]:
    tasks = {
        name: Task(rng.sample(typed, min(answers, len(typed))))
        for name, typed in crowd.by_task().items()
        if rng.random() < share
    }
    draft_by_vote(every := list(tasks.values()))
    usage = Usage(every)
    traits = answer_traits(every, usage)
    return [
        (task, usage, traits[task], scored_words(crowd.truth[name]))
        for name, task in tasks.items()
        if is_for_fitting(name)
    ]


def errors(draft: tuple[str, ...], truth: list[str]) -> int:
    return Levenshtein.distance(scored_words(" ".join(draft)), truth)


def fit_network(data: list[Example]) -> Editor:
    rows = []
    for task, usage, traits, truth in data:
        if proposals := propose(task, usage):
            before, absent = errors(task.draft, truth), (0, MOST_ANSWERS - len(traits))
            stances = np.pad(proposals.stances, ((0, 0), absent, (0, 0)))
            padded = np.pad(traits, (absent, (0, 0)), constant_values=np.nan).astype(np.float32)
            for change, measures, stance in zip(*proposals[:2], stances, strict=True):
                if gain := before - errors(change.applied_to(task.draft), truth):
                    rows.append((measures, stance, padded, gain))
    measures, stances, traits, gains = (np.array(c, np.float32) for c in zip(*rows, strict=True))
    bounds = np.quantile(measures, [0.002, 0.998], axis=0).astype(np.float32)
    measures = measures.clip(*bounds)
    measure_scale = measures.mean(axis=0), measures.std(axis=0) + 1e-3
    trait_scale = np.nanmean(traits, axis=(0, 1)), np.nanstd(traits, axis=(0, 1)) + 1e-3
    x = torch.from_numpy((measures - measure_scale[0]) / measure_scale[1])
    t = torch.from_numpy((traits - trait_scale[0]) / trait_scale[1])
    s, y = torch.from_numpy(stances).transpose(1, 2), torch.from_numpy(gains)

    supports = s.shape[1] * TRUSTS
    trust = nn.Linear(t.shape[2], TRUSTS)
    hidden, output = nn.Linear(x.shape[1] + supports, UNITS), nn.Linear(UNITS, 1)
    head = nn.Sequential(hidden, nn.ReLU(), nn.Dropout(0.2), output)

    def odds(batch: Tensor) -> Tensor:
        weights = softplus(trust(t[batch].nan_to_num())) * ~t[batch, :, :1].isnan()
        support = s[batch] @ (weights / weights.sum(dim=1, keepdim=True))
        return head(torch.hstack([x[batch], 4 * support.flatten(1)]))[:, 0]

    optimiser = torch.optim.AdamW([*trust.parameters(), *head.parameters()], weight_decay=0.3)
    steps = EPOCHS * (len(y) // BATCH + 1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.015, total_steps=steps)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(y)).split(BATCH):
            helps, stake = (y[batch] > 0).float(), y[batch].abs()
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(odds(batch), helps, weight=stake).backward()
            optimiser.step()
            schedule.step()

    mean = np.append(measure_scale[0], np.zeros(supports))
    spread = np.append(measure_scale[1], np.full(supports, 1 / 4))
    matrices = unscaled(trust, *trait_scale), unscaled(hidden, mean, spread)
    return Editor(bounds, *matrices, unscaled(output, 0, 1)[:, 0], calibration=np.empty(0))


def unscaled(layer: nn.Linear, mean: np.ndarray | int, spread: np.ndarray | int) -> np.ndarray:
    """The layer as one matrix over raw inputs, its bias in the last row."""
    weight = layer.weight.detach().numpy() / spread
    return np.vstack([weight.T, layer.bias.detach().numpy() - (weight * mean).sum(axis=1)])


def calibrate(editor: Editor, data: list[Example]) -> Editor:
    """Logistic regression, by Newton's method, of an error-free result on the editor's doubts."""
    x = np.array([[*editor.revise(task, usage, traits), 1] for task, usage, traits, _ in data])
    y = np.array([not errors(task.draft, truth) for task, _, _, truth in data])
    weights = np.zeros(x.shape[1])
    for _ in range(12):
        p = 1 / (1 + np.exp(-x @ weights))
        weights += np.linalg.solve((x.T * p * (1 - p)) @ x, x.T @ (y - p))
    return replace(editor, calibration=weights)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    rng = random.Random(0)
    torch.manual_seed(0)
    crowds = read_crowds(folder)
    data = [e for crowd in crowds for thin in THINNINGS for e in examples(crowd, *thin, rng)]
    for words in 4, 6, 9:  # typed lines of print, where agreement says more than it does of speech
        data += examples(simulated("lines", words, seed=words, tasks=3000), 3, 1.0, rng)
    Path(str(WEIGHTS)).write_text(calibrate(fit_network(data), data).to_json(), "utf-8")


if __name__ == "__main__":
    main()
