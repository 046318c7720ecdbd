"""Builds arrays from named features."""

from typing import TypeAlias

import numpy as np
from librt.vecs import append, vec
from mypy_extensions import i64
from numpy.typing import NDArray

Copy: TypeAlias = tuple[int, int, int]
"""A reference to a row: its first cell's index, and the start and end of its stored entries."""


class FeatureTable:
    """A sparse table, filled one row at a time and each row at most once. Unset cells are zero.

    Only non-zero cells are stored. When compiled, a `vec` holds unboxed numbers.
    """

    def __init__(self, columns: dict[str, int], height: int) -> None:
        self._columns, self._height, self._width = columns, height, len(columns)
        self._cells, self._values = vec[i64](), vec[float]()
        self._row_start = self._first_entry = 0

    def start_row(self, row: int) -> None:
        self._row_start, self._first_entry = row * self._width, len(self._cells)

    def put(self, name: str, value: float) -> None:
        if value != 0:
            self._add(self._row_start + self._columns[name], value)

    def copy(self) -> Copy:
        """Returns a reference to the current row's entries so far, for `paste`."""
        return self._row_start, self._first_entry, len(self._cells)

    def paste(self, row: Copy) -> None:
        """Copies `row` into the current row, which must still be empty."""
        shift = self._row_start - row[0]
        for entry in range(row[1], row[2]):
            self._add(self._cells[entry] + shift, self._values[entry])

    def array(self, *shape: int) -> NDArray[np.float16]:
        """Returns a float16 array, to halve what workers send. The learner gets the same values."""
        table = np.zeros(self._height * self._width, np.float16)
        table[np.asarray(self._cells, np.int64)] = np.asarray(self._values, np.float32)
        return table.reshape(*shape, self._width)

    def _add(self, cell: int, value: float) -> None:
        self._cells, self._values = append(self._cells, cell), append(self._values, value)


class IdTable:
    """A sparse table of small integers. Unset cells are zero."""

    def __init__(self, height: int, width: int) -> None:
        self._height, self._width = height, width
        self._cells, self._numbers = vec[i64](), vec[i64]()

    def put(self, row: int, column: int, number: int) -> None:
        if number:
            self._cells = append(self._cells, row * self._width + column)
            self._numbers = append(self._numbers, number)

    def array(self, *shape: int) -> NDArray[np.int16]:
        table = np.zeros(self._height * self._width, np.int16)
        table[np.asarray(self._cells, np.int64)] = np.asarray(self._numbers, np.int16)
        return table.reshape(*shape, self._width)
