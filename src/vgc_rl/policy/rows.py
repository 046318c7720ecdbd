"""Observations are padded to one shape. The network works only on the unpadded rows.

Indices are NumPy arrays on every device, because a small NumPy operation costs a fraction of a
small torch one.
"""

import math
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from vgc_rl.actor_critic import ILLEGAL
from vgc_rl.kernels import Floats, Indices, Mask, kernel

Bits: TypeAlias = NDArray[np.uint16]
_EXPONENT_GAP = np.float32(2.0 ** (127 - 15))
"""The factor that corrects for the different exponent biases of float16 and float32."""


class Rows:
    """The entries that a mask [batch, places] marks, such as the offered options, in order."""

    def __init__(self, mask: Mask) -> None:
        self.mask, self.flat = mask, mask.ravel().nonzero()[0]
        self.decisions, self.places = np.empty_like(self.flat), np.empty_like(self.flat)
        self.numbers = np.empty(mask.shape, np.int64)
        """Each entry's row, or -1 if it is absent."""
        _number(self.flat, self.decisions, self.places, self.numbers)

    def __len__(self) -> int:
        return len(self.flat)

    def find(self, decisions: Indices, places: Indices) -> Indices:
        return self.numbers[decisions, places]

    def features(self, padded: NDArray[np.float16], rows: Indices | None = None) -> Floats:
        """Gathers [rows, columns] from [batch, places, columns]. By default, takes all rows."""
        flat = self.flat if rows is None else self.flat[rows]
        found = np.empty((len(flat), padded.shape[-1]), np.float32)
        _widen(found, _bits(padded), flat)
        return found

    def ids(self, padded: NDArray[np.int16]) -> Indices:
        """Gathers [columns, rows] from [batch, places, columns]."""
        ids = padded.reshape(-1, padded.shape[-1]).take(self.flat, axis=0)
        return ids.T.astype(np.int64, order="C")


class Pairs:
    """The legal pairs of the two slots' options, in order."""

    def __init__(self, options: Rows, legal: Mask) -> None:
        """`legal` is [batch, the first slot's options, the second's]."""
        self.flat, self._shape = legal.ravel().nonzero()[0], (len(legal), legal[0].size)
        found = np.empty((4, len(self.flat)), np.int64)
        _pair_up(self.flat, options.numbers, found)
        self.decisions, self.actions, self.first, self.second = found
        """`first` and `second` are row indices into the options."""

    def __len__(self) -> int:
        return len(self.flat)

    def padded(self, scores: Floats) -> Floats:
        """The same as `logits`, for an array."""
        logits = np.full(self._shape, ILLEGAL, np.float32)
        logits.put(self.flat, scores)
        return logits

    def find(self, actions: Indices) -> Indices:
        """Returns the row of each decision's action, which must be a legal pair."""
        wanted: Indices = np.arange(self._shape[0]) * self._shape[1] + actions
        return self.flat.searchsorted(wanted)

    def logits(self, scores: Tensor) -> Tensor:
        """[batch, all pairs], from [pairs, 1]. The illegal ones are masked."""
        places = torch.as_tensor(self.flat, device=scores.device)
        logits = scores.new_full((math.prod(self._shape),), ILLEGAL)
        return logits.index_copy_(0, places, scores[:, 0]).view(self._shape)


def offered(legal: Mask) -> Rows:
    """The options that are in some legal pair."""
    mask = np.zeros((len(legal), 2 * legal.shape[1]), np.bool_)
    _mark_offered(mask, np.ascontiguousarray(legal, np.bool_))
    return Rows(mask)


def having_any(features: NDArray[np.float16], columns: Indices) -> Rows:
    """The rows of [batch, ..., columns] in which any of those columns is not 0."""
    bits = _bits(features)
    mask = np.zeros(len(bits), np.bool_)
    _mark_any(mask, bits, columns)
    return Rows(mask.reshape(len(features), -1))


def distinct(numbers: Indices, limit: int) -> tuple[Indices, Indices]:
    """Returns the unique numbers, and each input's index among them. All must be below `limit`."""
    occurs = np.zeros((1, limit), np.bool_)
    occurs[0, numbers] = True
    rows = Rows(occurs)
    return rows.flat, rows.numbers.take(numbers)


def _bits(features: NDArray[Any]) -> Bits:
    """Returns the float16 bit patterns as [rows, columns], since Numba has no half precision."""
    halves = np.ascontiguousarray(features, np.float16)
    return halves.reshape(-1, halves.shape[-1]).view(np.uint16)


@kernel
def _widen(found: Floats, bits: Bits, flat: Indices) -> None:
    for row in range(len(flat)):
        for column in range(bits.shape[1]):
            half = np.uint32(bits[flat[row], column])
            moved = np.uint32((half & 0x8000) << 16 | (half & 0x7FFF) << 13)
            found[row, column] = moved.view(np.float32) * _EXPONENT_GAP


@kernel
def _mark_offered(mask: Mask, legal: Mask) -> None:
    each = legal.shape[1]
    for decision in range(len(legal)):
        for first in range(each):
            is_offered = False
            for second in range(each):
                is_offered |= legal[decision, first, second]
                mask[decision, each + second] |= legal[decision, first, second]
            mask[decision, first] = is_offered


@kernel
def _mark_any(mask: Mask, bits: Bits, columns: Indices) -> None:
    for row in range(len(mask)):
        for column in columns:
            mask[row] |= bits[row, column] != 0


@kernel
def _number(flat: Indices, decisions: Indices, places: Indices, numbers: Indices) -> None:
    for decision in range(len(numbers)):
        for place in range(numbers.shape[1]):
            numbers[decision, place] = -1
    for row in range(len(flat)):
        decisions[row], places[row] = divmod(flat[row], numbers.shape[1])
        numbers[decisions[row], places[row]] = row


@kernel
def _pair_up(flat: Indices, options: Indices, found: Indices) -> None:
    each = options.shape[1] // 2
    for pair in range(len(flat)):
        decision, action = divmod(flat[pair], each * each)
        first, second = divmod(action, each)
        found[0, pair], found[1, pair] = decision, action
        found[2, pair], found[3, pair] = options[decision, first], options[decision, each + second]
