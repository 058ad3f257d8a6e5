"""Fits the two numbers that make a model's confidence mean what it says."""

from collections.abc import Sequence

import numpy as np

from ocr_bridge.recognize.recognizer import log_odds


def fit(chances: Sequence[float], right: Sequence[bool]) -> tuple[float, float]:
    """`Manifest.calibration`, from held-out words' `Token.chance` and whether each was right.

    This is Platt scaling, held towards no change so that a few words cannot swing it.
    """
    x = np.column_stack([[log_odds(chance) for chance in chances], np.ones(len(chances))])
    unchanged, hold = np.array([1.0, 0.0]), np.diag([10.0, 2.0])
    weights = np.zeros(2)
    for _ in range(25):  # Newton's method
        p = (1 + np.tanh(x @ weights / 2)) / 2
        gradient = x.T @ (p - np.asarray(right, float)) + hold @ (weights - unchanged)
        weights -= np.linalg.solve((x.T * p * (1 - p)) @ x + hold, gradient)
    return round(float(weights[0]), 4), round(float(weights[1]), 4)
