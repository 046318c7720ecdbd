"""Named arrays that share their first axis."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Data = Mapping[str, NDArray[Any]]
Batch = dict[str, Tensor]


def size_of(data: Mapping[str, Sized]) -> int:
    return len(next(iter(data.values())))


def concatenate(parts: Sequence[Data]) -> Data:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def minibatches(
    data: Batch, count: int, rng: np.random.Generator, among: NDArray[np.intp] | None = None
) -> Iterator[Batch]:
    """`data`, or those of its rows, shuffled into `count` nearly equal batches, none empty."""
    order = rng.permutation(size_of(data) if among is None else among)
    device = next(iter(data.values())).device
    for rows in torch.from_numpy(order).to(device).tensor_split(min(count, len(order))):
        yield {name: column.index_select(0, rows) for name, column in data.items()}
