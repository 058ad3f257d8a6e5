"""Fits the two numbers that make a model's confidence mean what it says."""

from collections.abc import Sequence

import numpy as np

from ocr_bridge.recognize.recognizer import log_odds


def fit(chances: Sequence[float], right: Sequence[bool]) -> tuple[float, float]:
    """`Manifest.calibration`, from held-out words' `Token.chance` and whether each was right.

    This is Platt scaling, held towards no change so that a few words cannot swing it.
    """
    x = np.column_stack([[log_odds(chance) for chance in chances], np.ones(len(chances))])
    slope, intercept = logistic_regression(x, right, np.array([1.0, 0.0]), np.array([10.0, 2.0]))
    return round(float(slope), 4), round(float(intercept), 4)


def logistic_regression(
    x: np.ndarray, right: Sequence[bool], prior: np.ndarray, hold: np.ndarray
) -> np.ndarray:
    """The weights of the columns of `x`, each held towards its `prior` as strongly as `hold`."""
    weights = np.zeros(len(prior))
    for _ in range(25):  # Newton's method
        p = (1 + np.tanh(x @ weights / 2)) / 2
        gradient = x.T @ (p - np.asarray(right, float)) + hold * (weights - prior)
        weights -= np.linalg.solve((x.T * p * (1 - p)) @ x + np.diag(hold), gradient)
    return weights
