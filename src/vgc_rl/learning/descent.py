"""Gradient steps, with each batch shared out among threads."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self

import torch
from torch import Tensor, nn

from vgc_rl.learning.batches import Batch, size_of
from vgc_rl.learning.hardware import Hardware, torch_threads
from vgc_rl.learning.muon import Muon

MOST_SHARES = 4
"""The most parts that a batch is split into. More threads would mostly wait for the GIL."""
LEAST_SHARE = 48

Loss = Callable[[Batch], dict[str, Tensor]]
"""Returns named terms, each a mean over the batch. The term named `loss` is minimised."""


class Descent:
    """Data-parallel gradient descent: each thread runs a whole pass on a part of the batch.

    A small network's single operations are too short for torch to parallelise well. The parts'
    gradients sum to the gradient of the whole batch.
    """

    def __init__(self, model: nn.Module, optimizer: Muon, hardware: Hardware) -> None:
        self._optimizer, self._hardware = optimizer, hardware
        is_cpu = hardware.device.type == "cpu"
        self._threads = hardware.threads if is_cpu else 1
        model.zero_grad()  # Otherwise a stale gradient would still update a frozen weight.
        self._parameters = [p for p in model.parameters() if p.requires_grad]
        self._pool = ThreadPoolExecutor(min(self._threads, MOST_SHARES))
        # A GPU is driven only from the caller's thread, because MPS is not thread-safe.
        self._map = self._pool.map if is_cpu else map
        self._loss = math.nan

    def compute_gradients(self, loss: Loss, batch: Batch) -> dict[str, float]:
        """Sets each weight's `grad` to the loss's gradient, and returns the loss's terms."""
        size = size_of(batch)
        shares = max(1, min(self._threads, MOST_SHARES, size // LEAST_SHARE))

        def work(share: int) -> tuple[dict[str, float], tuple[Tensor, ...]]:
            torch.set_num_threads(self._threads // shares)
            start, end = share * size // shares, (share + 1) * size // shares
            with self._hardware.precision():
                terms = loss({name: column[start:end] for name, column in batch.items()})
            weight = (end - start) / size
            gradients = torch.autograd.grad(
                weight * terms["loss"], self._parameters, materialize_grads=True
            )
            means = torch.stack([term.detach() for term in terms.values()]).tolist()  # One sync.
            return {name: weight * m for name, m in zip(terms, means, strict=True)}, gradients

        figures, gradients = zip(*self._map(work, range(shares)), strict=True)
        for parameter, first, *rest in zip(self._parameters, *gradients, strict=True):
            parameter.grad = sum(rest, first).contiguous()
        totals = {name: sum(share[name] for share in figures) for name in figures[0]}
        self._loss = totals["loss"]
        return totals

    def step(self, max_norm: float) -> float:
        """Clips the gradient, takes an optimizer step, and returns the norm before clipping.

        If the loss or the norm is not finite, it raises before any weight changes.
        """
        norm = float(nn.utils.clip_grad_norm_(self._parameters, max_norm))
        if not (math.isfinite(self._loss) and math.isfinite(norm)):
            raise FloatingPointError(f"the loss is {self._loss} and its gradient's norm {norm}")
        self._optimizer.step(self._spread)
        return norm

    def _spread(self, tasks: Sequence[Callable[[], None]]) -> None:
        def run(task: Callable[[], None]) -> None:
            torch.set_num_threads(max(1, self._threads // MOST_SHARES))
            task()

        list(self._map(run, tasks))

    def __enter__(self) -> Self:
        self._stack = ExitStack()
        self._stack.enter_context(self._pool)
        # Waking torch's threads for each small operation would take longer than the operation.
        self._stack.enter_context(torch_threads(1))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()
