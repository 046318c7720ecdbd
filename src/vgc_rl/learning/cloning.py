"""Behaviour cloning: fit the policy to a teacher's actions, and the value to the outcomes.

A neural teacher gives soft targets: its action probabilities and its value estimate.
"""

import functools
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from vgc_rl.actor_critic import ActorCritic
from vgc_rl.config import Config
from vgc_rl.learning.batches import Batch, Data, concatenate, minibatches, size_of
from vgc_rl.learning.descent import Descent
from vgc_rl.learning.hardware import CPU, Hardware
from vgc_rl.learning.muon import Muon, parameter_groups

BATCH_SIZE = 192
LARGEST_BATCH_SIZE = 768
"""A GPU always uses this size, since its step time hardly depends on the batch size."""
ENOUGH_STEPS = 4000
"""Batches grow once training would take more steps than this, so that each example costs less."""
LEAST_STEPS = 10
"""The minimum steps per epoch. A small data set gets smaller batches, or it would teach little."""
PEAK_LR = 3e-3
"""The peak learning rate. Above `BATCH_SIZE`, it scales with the square root of the batch size."""
FINE_TUNING_LR = 1.25e-4
"""Replaces `PEAK_LR` for a trained network, which would forget what it knows at the higher rate."""
RAMP_UP = 0.05
WEIGHT_DECAY = 0.05
VALUE_WEIGHT = 0.3
SCARCE_VALUE_WEIGHT = 0.03
"""The value loss's weight on human games. Any higher, and the network memorises which teams won."""
TEACHERS_VALUE_WEIGHT = 8.0
"""The value loss's weight for a neural teacher, whose values are far less noisy than outcomes."""
CHUNKS_IN_MEMORY = 4
UNFIT = -1e9
LABELS = ("outcome", "action", "fits", "weight", "chances", "value")

Chunk = Callable[[], Data]
"""Loads some examples: observations with an `outcome` and a label.

The label is either the teacher's `action`, or a mask (`fits`) of the actions consistent with what
it did, with a `weight`. A neural teacher's examples also have its `chances` and `value`.
"""


class Fit(NamedTuple):
    examples: int
    accuracy: float
    """How often the likeliest action matches the teacher's (for a neural one, its likeliest)."""
    value_error: float
    """Mean squared error of the value against the outcome."""


def clone(
    model: ActorCritic,
    chunks: Sequence[Chunk],
    examples: int,
    config: Config,
    rng: np.random.Generator,
    seconds: float = math.inf,
    hardware: Hardware = CPU,
    is_trained: bool = False,
) -> Iterator[tuple[int, float]]:
    """Train, yielding each batch's size and accuracy. Only a few chunks are in memory at once.

    If the epochs would take longer than `seconds`, the schedule is compressed to end in time.
    """
    rate, decay = (FINE_TUNING_LR, 0.0) if is_trained else (PEAK_LR, WEIGHT_DECAY)
    optimizer = Muon(parameter_groups(model), weight_decay=decay)
    start, epochs = time.monotonic(), config.clone_epochs
    loss = functools.partial(cloning_loss, model, config)
    seen, batch_size = 0, _batch_size(examples, epochs, hardware)
    peak = rate * math.sqrt(max(1, batch_size / BATCH_SIZE))
    batches = (batch for _ in range(epochs) for batch in _shuffled(chunks, batch_size, rng))
    with Descent(model, optimizer, hardware) as descent:
        for batch in batches:
            size = size_of(batch)
            progress = max(
                (seen + size / 2) / (examples * epochs), (time.monotonic() - start) / seconds
            )
            if progress >= 1 and seen:
                return
            optimizer.set_rate(peak * max(0, min(progress / RAMP_UP, 1 - progress)))
            terms = descent.compute_gradients(loss, batch)
            descent.step(max_norm=1.0)
            seen += size
            yield size, terms["accuracy"]


def _batch_size(examples: int, epochs: int, hardware: Hardware) -> int:
    least = BATCH_SIZE if hardware.device.type == "cpu" else LARGEST_BATCH_SIZE
    usual = min(max(least, examples * epochs // ENOUGH_STEPS), LARGEST_BATCH_SIZE)
    return min(usual, max(16, examples // LEAST_STEPS))


def cloning_loss(model: ActorCritic, config: Config, batch: Batch) -> dict[str, Tensor]:
    if "chances" in batch:
        return _distillation_loss(model, config, batch)
    logits, values = model(batch)
    batch = _labels(batch, logits.device)
    value_loss = functional.mse_loss(values, batch["outcome"])
    if "fits" in batch:
        losses = partial_cross_entropy(logits, batch["fits"].flatten(1))
        policy_loss = (batch["weight"] * losses).mean() / batch["weight"].mean()
        loss = policy_loss + SCARCE_VALUE_WEIGHT * value_loss
    else:
        loss = functional.cross_entropy(logits, batch["action"]) + VALUE_WEIGHT * value_loss
    return {"loss": loss, "accuracy": _agrees(logits, batch).float().mean()}


def _distillation_loss(model: ActorCritic, config: Config, batch: Batch) -> dict[str, Tensor]:
    student = model.evaluate_actions(batch, config)
    batch = _labels(batch, student.logits.device)
    loss = functional.cross_entropy(student.logits, batch["chances"].float())
    loss = loss + TEACHERS_VALUE_WEIGHT * functional.mse_loss(student.values, batch["value"])
    for own in student.losses.values():
        loss = loss + own.weight * own.by_row.mean()
    return {"loss": loss, "accuracy": _agrees(student.logits, batch).float().mean()}


def _labels(batch: Batch, device: torch.device) -> Batch:
    return {name: batch[name].to(device) for name in LABELS if name in batch}


def partial_cross_entropy(logits: Tensor, fits: Tensor) -> Tensor:
    """Returns minus the log of the total probability [batch] of `fits` [batch, actions]."""
    fitting = logits.masked_fill(~fits, UNFIT)
    # Softmaxes, since `logsumexp` is far slower on the huge negatives of illegal actions.
    likeliest = fitting.argmax(1, keepdim=True)
    return (fitting.log_softmax(1) - logits.log_softmax(1)).gather(1, likeliest)[:, 0]


def _agrees(logits: Tensor, batch: Batch) -> Tensor:
    choices = logits.argmax(1)
    if "fits" in batch:
        return batch["fits"].flatten(1).gather(1, choices[:, None])[:, 0]
    return choices == (batch["chances"].argmax(1) if "chances" in batch else batch["action"])


@torch.no_grad()
def measure(model: nn.Module, chunks: Iterable[Chunk]) -> Fit | None:
    """Returns the accuracy and value error on the chunks, or None if they have no examples."""
    count, correct, error = 0, 0, 0.0
    for chunk in chunks:
        for batch in _batches(chunk(), BATCH_SIZE, np.random.default_rng(0)):
            logits, values = model(batch)
            batch = _labels(batch, logits.device)
            count += len(values)
            correct += int(_agrees(logits, batch).sum())
            error += float((values - batch["outcome"]).square().sum())
    return Fit(count, correct / count, error / count) if count else None


def _shuffled(
    chunks: Sequence[Chunk], batch_size: int, rng: np.random.Generator
) -> Iterator[Batch]:
    order = rng.permutation(len(chunks))
    for group in np.array_split(order, math.ceil(len(chunks) / CHUNKS_IN_MEMORY)):
        yield from _batches(concatenate([chunks[i]() for i in group]), batch_size, rng)


def _batches(data: Data, batch_size: int, rng: np.random.Generator) -> Iterator[Batch]:
    return minibatches(data, math.ceil(size_of(data) / batch_size), rng)
