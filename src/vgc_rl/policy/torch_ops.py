"""The network's operations in plain torch: the reference implementation, and what a GPU runs."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from vgc_rl.actor_critic import ILLEGAL
from vgc_rl.config.groups import ATTENTION_HEADS
from vgc_rl.kernels import Floats, Indices
from vgc_rl.policy.ops import Lookup, Ops
from vgc_rl.policy.rows import Pairs, Rows


class TorchOps(Ops[Tensor]):
    def __init__(self, activation: nn.Module, device: torch.device) -> None:
        self._activation, self._device = activation, device

    def constant(self, values: NDArray[Any]) -> Tensor:
        return torch.as_tensor(values, device=self._device)

    def zeros(self, rows: int, width: int) -> Tensor:
        return torch.zeros(rows, width, device=self._device)

    def table(self, embedding: nn.Embedding) -> Tensor:
        return embedding.weight

    def linear(self, inputs: Tensor, layer: nn.Linear, activate: bool = False) -> Tensor:
        return self._finish(layer(inputs.float()), activate)

    def normalise(self, inputs: Tensor, layer: nn.LayerNorm) -> Tensor:
        return layer(inputs)  # type: ignore[no-any-return]

    def add(self, base: Tensor, *lookups: Lookup[Tensor], activate: bool = False) -> Tensor:
        total = base.float()
        for table, rows, into, weights in lookups:
            found = (table if rows is None else self.take(table, rows)).float()
            found = found if weights is None else found * self.constant(weights)[:, None]
            total = (
                total + found if into is None else total.index_add(0, self.constant(into), found)
            )
        return self._finish(total, activate)

    def take(self, table: Tensor, rows: Indices) -> Tensor:
        return table.index_select(0, self.constant(rows))

    def reshape(self, inputs: Tensor, width: int) -> Tensor:
        return inputs.reshape(-1, width)

    def attend(self, projected: Tensor, tokens: Rows) -> Tensor:
        padded = self.take(projected, tokens.numbers.ravel().clip(0))
        by_head = padded.view(*tokens.mask.shape, 3, ATTENTION_HEADS, -1)
        query, key, value = by_head.transpose(1, 3).unbind(2)
        hidden = self.constant(~tokens.mask) * ILLEGAL
        # Keys come before queries, since a softmax over so short a last axis is far slower.
        scores = key @ query.mT * key.shape[3] ** -0.5 + hidden[:, None, :, None]
        mixed = scores.softmax(2).mT @ value
        return self.take(mixed.transpose(1, 2).reshape(len(padded), -1), tokens.flat)

    def score_pairs(
        self, outputs: Tensor, pairs: Pairs, rank: int, weights: Floats | None = None
    ) -> Tensor:
        first, second = self.take(outputs, pairs.first), self.take(outputs, pairs.second)
        offers, seeks = (first[:, 1:] * second[:, 1:].roll(outputs.shape[1] // 2, 1)).chunk(2, 1)
        always, weighted = (offers + seeks).tensor_split([rank], dim=1)
        together = always.sum(1)
        if weights is not None:
            together = together + weighted.sum(1) * self.constant(weights)
        return first[:, :1] + second[:, :1] + together[:, None]

    def tensor(self, result: Tensor) -> Tensor:
        return result

    def array(self, result: Tensor) -> Floats:
        return result.float().numpy(force=True)

    def full_precision(self) -> torch.autocast:
        return torch.autocast(self._device.type, enabled=False)

    def _finish(self, result: Tensor, activate: bool) -> Tensor:
        return self._activation(result) if activate else result
