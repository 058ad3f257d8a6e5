"""Where each token lies on its page, and which other tokens are around it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ocr_bridge.fields.tokens import Token
from ocr_bridge.languages import CURRENCY_SIGNS

Indices = NDArray[np.int64]
# The cell over or under a token is looked for this many rows away.
COLUMN_REACH = 3
NOTHING = -1


class Layout:
    """Tokens come row by row, so every cell, row and band of rows is one run of them."""

    def __init__(self, tokens: Sequence[Token], is_decimal: NDArray[np.bool_]) -> None:
        self.left, self.top, self.right, self.bottom = np.array([t.box for t in tokens], float).T
        self.heights = np.array([token.height for token in tokens])
        self.unit = float(np.median(self.heights))
        self.row = np.array([token.row for token in tokens])
        self.cell = np.array([token.cell for token in tokens])
        self.row_spans, self.cell_spans = _spans(self.row), _spans(self.cell)
        self._texts = [token.text.upper().strip(CURRENCY_SIGNS + ":") for token in tokens]
        self._is_decimal = is_decimal
        self._cell_left = self.left[self.cell_spans[:, 0]]
        self._cell_right = self.right[self.cell_spans[:, 1] - 1]
        self._cell_row = self.row[self.cell_spans[:, 0]]

    def measures(self) -> list[NDArray[np.float64]]:
        index, rows = np.arange(len(self.row)), len(self.row_spans)
        low, high = np.quantile(self.left, 0.02), np.quantile(self.right, 0.98)
        width = max(high - low, self.unit)
        across = [
            ((x - low) / width).clip(-0.2, 1.2)
            for x in (
                self.left,
                self.right,
                self._cell_left[self.cell],
                self._cell_right[self.cell],
            )
        ]
        row_start, row_end = self.row_spans[self.row].T
        cell_start, cell_end = self.cell_spans[self.cell].T
        gap = self._scaled(self.left - np.roll(self.right, 1)) * (index > row_start)
        levels = np.bincount(self.row, self.top + self.bottom) / np.bincount(self.row) / 2
        steps = self._scaled(np.diff(levels, prepend=levels[0], append=levels[-1]))
        letters = np.array([max(1, len(text)) for text in self._texts])
        pitch = (self.right - self.left).clip(1) / letters
        return [
            *across,
            np.abs(across[2] + across[3] - 1),
            self.row / rows,
            (self.top - self.top.min()) / max(np.ptp(self.top), self.unit),
            1 / (1 + self.row),
            np.log1p(self.row),
            np.log(rows - self.row),
            np.log(self.heights / self.unit),
            np.log(pitch / np.median(pitch)),
            self.heights / self.heights.max(),
            gap,
            np.roll(gap, -1),
            steps[self.row],
            steps[self.row + 1],
            index == row_start,
            index == row_end - 1,
            index == cell_start,
            index == cell_end - 1,
            np.log(row_end - row_start),
            np.log(cell_end - cell_start),
            np.log1p(self.cell - self.cell[row_start]),
            np.log1p(self.cell[row_end - 1] - self.cell),
            *(self._aligned(edge, side) for edge in (self.left, self.right) for side in (-1, 1)),
        ]

    def contexts(self) -> Indices:
        """The runs that each token hears from. One that does not exist is empty."""
        index, rows = np.arange(len(self.row)), len(self.row_spans)
        row_start, row_end = self.row_spans[self.row].T
        cell_start, cell_end = self.cell_spans[self.cell].T
        row_edges = np.append(self.row_spans[:, 0], len(index))
        over, under = self._cell_in_column(-1), self._cell_in_column(1)

        def band(first: int, last: int) -> tuple[Indices, Indices]:
            start, end = (row_edges[(self.row + step).clip(0, rows)] for step in (first, last + 1))
            return start, end

        def cell(which: Indices) -> tuple[Indices, Indices]:
            start, end = (self.cell_spans[which] * (which != NOTHING)[:, None]).T
            return start, end

        runs = [
            (np.maximum(index - 1, row_start), index),
            (index + 1, np.minimum(index + 2, row_end)),
            (row_start, index),
            (index + 1, row_end),
            (cell_start, cell_end),
            cell(np.where(cell_start > row_start, self.cell - 1, NOTHING)),
            cell(over),
            cell(under),
            cell(self._column_heading(over)),
            band(-1, -1),
            band(1, 1),
            band(-4, -2),
            band(2, 4),
            band(-rows, -1),
            band(1, rows),
            self._same_text(),
        ]
        return np.array(runs).transpose(2, 0, 1)

    def _scaled(self, distance: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.log1p(distance.clip(0) / self.unit)

    def _aligned(self, edge: NDArray[np.float64], side: int) -> NDArray[np.float64]:
        """How many tokens of the same make line up with this edge in the rows above or below."""
        counts = np.zeros(len(edge))
        for number, (start, end) in enumerate(self.row_spans):
            first, last = sorted((number + side, number + 4 * side))
            near = slice(*np.searchsorted(self.row, (first, last + 1)))
            lined_up = np.abs(edge[start:end, None] - edge[near]) < 0.6 * self.unit
            alike = self._is_decimal[start:end, None] == self._is_decimal[near]
            counts[start:end] = (lined_up & alike).sum(1)
        return counts.clip(max=4)

    def _cell_in_column(self, side: int) -> Indices:
        """The nearest cell that is directly over (-1) or under (1) each token."""
        found = np.full(len(self.row), NOTHING)
        for number, (start, end) in enumerate(self.row_spans):
            first, last = sorted((number + side, number + COLUMN_REACH * side))
            near = np.arange(*np.searchsorted(self._cell_row, (first, last + 1)))
            if len(near):
                shared = np.minimum(self.right[start:end, None], self._cell_right[near])
                shared -= np.maximum(self.left[start:end, None], self._cell_left[near])
                distance = np.abs(self._cell_row[near] - number)
                fit = np.where(shared > 0, shared - 1e6 * distance, -np.inf)
                found[start:end] = np.where(shared.max(1) > 0, near[fit.argmax(1)], NOTHING)
        return found

    def _column_heading(self, over: Indices) -> Indices:
        """The first cell without digits that is met on the way up each token's column."""
        headings = over.copy()
        has_digits = np.bincount(self.cell, [any(map(str.isdigit, text)) for text in self._texts])
        for index, cell in enumerate(over):
            if cell != NOTHING and has_digits[cell]:
                start, end = self.cell_spans[cell]
                nearest = start + np.abs(self.right[start:end] - self.right[index]).argmin()
                headings[index] = headings[nearest]
        return headings

    def _same_text(self) -> tuple[Indices, Indices]:
        """The row where the same text last stood."""
        runs, seen = np.zeros((len(self.row), 2), np.int64), dict[str, int]()
        for index, text in enumerate(self._texts):
            if len(text) > 2 and text in seen:
                runs[index] = self.row_spans[seen[text]]
            seen[text] = self.row[index]
        return runs[:, 0], runs[:, 1]


def _spans(numbers: Indices) -> Indices:
    edges = np.searchsorted(numbers, np.arange(numbers[-1] + 2))
    return np.column_stack([edges[:-1], edges[1:]])
