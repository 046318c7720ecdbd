"""Stores observations without their zero padding, which is over half of their size."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class PackedRows:
    """An array [decisions, places, columns] that stores only its rows that are not all zero."""

    rows: NDArray[Any]
    """The stored rows. Row 0 is all zeros, and stands for padding."""
    numbers: NDArray[np.int32]
    """Indices into `rows`, with shape [decisions, places]."""

    @classmethod
    def of(cls, padded: NDArray[Any]) -> Self:
        flat = padded.reshape(-1, padded.shape[-1])
        kept = flat.view(f"u{flat.itemsize}").max(1).nonzero()[0]
        rows = np.zeros((1 + len(kept), flat.shape[1]), flat.dtype)
        flat.take(kept, axis=0, out=rows[1:], mode="clip")
        numbers = np.zeros(len(flat), np.int32)
        numbers[kept] = np.arange(1, len(rows))
        return cls(rows, numbers.reshape(padded.shape[:-1]))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        starts = np.cumsum([0, *(len(part.rows) for part in parts[:-1])], dtype=np.int32)
        numbers = np.concatenate([part.numbers for part in parts])
        numbers.T[...] += starts.repeat([len(part) for part in parts])
        return cls(np.concatenate([part.rows for part in parts]), numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, decisions: Any) -> NDArray[Any]:
        """Returns the selected decisions, with their padding restored."""
        numbers: NDArray[np.int32] = self.numbers[decisions]
        return self.rows.take(numbers, axis=0)
