"""Named arrays that share their first axis."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from vgc_rl.packed_rows import PackedRows

Data = Mapping[str, Any]
"""Each column is an array, or `PackedRows`, which gives an array when it is indexed."""
Batch = dict[str, Tensor]
"""Tensors on the CPU. They are mostly padding, so each user moves only what it needs to a GPU."""


def size_of(data: Mapping[str, Sized]) -> int:
    return len(next(iter(data.values())))


def select(data: Data, rows: NDArray[np.intp] | slice = slice(None)) -> dict[str, NDArray[Any]]:
    return {name: column[rows] for name, column in data.items()}


def as_batch(data: Data) -> Batch:
    return {name: torch.from_numpy(array) for name, array in data.items()}


def concatenate(parts: Sequence[Data]) -> Data:
    return {name: _joined([part[name] for part in parts]) for name in parts[0]}


def minibatches(
    data: Data, count: int, rng: np.random.Generator, among: NDArray[np.intp] | None = None
) -> Iterator[Batch]:
    """Shuffles the rows (all, or those in `among`) into `count` near-equal, non-empty batches."""
    order = rng.permutation(size_of(data) if among is None else among)
    parts = np.array_split(order, min(count, len(order)))
    return (as_batch(select(data, rows)) for rows in parts)


def _joined(columns: list[Any]) -> Any:
    if not isinstance(columns[0], PackedRows):
        return np.concatenate(columns)
    return PackedRows.joined(
        [c if isinstance(c, PackedRows) else PackedRows.of(c) for c in columns]
    )
