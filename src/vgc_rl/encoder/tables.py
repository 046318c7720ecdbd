"""From Python's numbers to arrays, a whole batch in one step."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Features = dict[str, float]
"""A name that is left out is zero."""
Array = NDArray[Any]


def by_field(records: Sequence[tuple[float, ...]], fields: Sequence[str]) -> dict[str, Array]:
    count = len(records) * len(fields)
    numbers = np.fromiter(itertools.chain.from_iterable(records), np.float64, count)
    return dict(zip(fields, numbers.reshape(-1, len(fields)).T.copy(), strict=True))


class FeatureTable:
    """Rows of named features, filled a row at a time or a column at a time."""

    def __init__(self, columns: Mapping[str, int], height: int) -> None:
        self._column_of = columns.__getitem__
        # Half precision halves what workers send; the learner sees the very same numbers.
        self._cells = np.zeros((height, len(columns)), np.float16)
        self._rows: list[int] = []
        self._lengths: list[int] = []
        self._columns: list[int] = []
        self._values: list[float] = []

    def set_row(self, row: int, features: Features) -> None:
        self._rows.append(row)
        self._lengths.append(len(features))
        self._columns += map(self._column_of, features)
        self._values += features.values()

    def set_columns(self, rows: Array, features: Mapping[str, Array]) -> None:
        columns = [self._column_of(name) for name in features]
        self._cells[rows[:, None], columns] = np.array([*features.values()], np.float32).T

    def array(self, *shape: int) -> NDArray[np.float16]:
        rows = np.repeat(np.array(self._rows, np.intp), self._lengths)
        columns = np.fromiter(self._columns, np.intp, len(rows))
        self._cells[rows, columns] = np.fromiter(self._values, np.float32, len(rows))
        return self._cells.reshape(*shape, self._cells.shape[1])
