"""From named numbers to an array."""

import numpy as np
from numpy.typing import NDArray


class FeatureTable:
    """Filled a row at a time, each at most once. What is never put is zero."""

    def __init__(self, columns: dict[str, int], height: int) -> None:
        self._columns, self._height, self._width = columns, height, len(columns)
        self._rows: list[int] = []
        # The rows in the order of writing, so that the padding is neither touched nor converted.
        self._written = np.zeros(height * self._width, np.float32)
        self._cells = self._written.data
        self._bytes = self._written.view(np.uint8).data
        self._start = 0

    def start_row(self, row: int) -> None:
        self._start = len(self._rows) * self._width
        self._rows.append(row)

    def put(self, name: str, value: float) -> None:
        if value != 0:
            self._cells[self._start + self._columns[name]] = value  # type: ignore[call-overload]

    def copy(self) -> bytes:
        """Of the current row, for `paste`."""
        return bytes(self._bytes[4 * self._start : 4 * (self._start + self._width)])

    def paste(self, row: bytes) -> None:
        self._bytes[4 * self._start : 4 * (self._start + self._width)] = row

    def array(self, *shape: int) -> NDArray[np.float16]:
        """Half precision halves what workers send; the learner sees the very same numbers."""
        table = np.zeros((self._height, self._width), np.float16)
        table[self._rows] = self._written.reshape(table.shape)[: len(self._rows)]
        return table.reshape(*shape, self._width)


class IdTable:
    """Small whole numbers. What is never put is zero."""

    def __init__(self, height: int, width: int) -> None:
        self._width, self._numbers = width, np.zeros(height * width, np.int16)
        self._cells = self._numbers.data

    def put(self, row: int, column: int, number: int) -> None:
        if number:
            self._cells[row * self._width + column] = number

    def array(self, *shape: int) -> NDArray[np.int16]:
        return self._numbers.reshape(*shape, self._width)
