"""Behaviour cloning: fit the policy to a teacher's actions, and the value to the outcomes.

A neural teacher gives softer targets: its chance of each action, and its own value.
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
"""A GPU always takes this, since there a step's time hardly depends on its size."""
ENOUGH_STEPS = 4000
"""With more examples than these would take, the batches grow, and so each example costs less."""
LEAST_STEPS = 10
"""In an epoch: few examples come in smaller batches, or they would teach next to nothing."""
PEAK_LR = 3e-3
"""It grows with the root of the batch's size, above `BATCH_SIZE`."""
FINE_TUNING_LR = 1.25e-4
"""In its place for a network that is already trained, which would lose what it knows."""
RAMP_UP = 0.05
WEIGHT_DECAY = 0.05
VALUE_WEIGHT = 0.3
SCARCE_VALUE_WEIGHT = 0.03
"""For people's games. With more, the network learns by heart which teams won."""
TEACHERS_VALUE_WEIGHT = 8.0
"""A teacher's values have none of the luck of the outcomes, so they can weigh far more."""
CHUNKS_IN_MEMORY = 4
UNFIT = -1e9
LABELS = ("outcome", "action", "fits", "weight", "chances", "value")

Chunk = Callable[[], Data]
"""Loads some examples: observations with an `outcome`, and with the teacher's `action`, or else
with a mask of the actions that `fits` what it did and a `weight`. A neural teacher's also have its
`chances` and `value`."""


class Fit(NamedTuple):
    examples: int
    accuracy: float
    """How often the likeliest action is the teacher's own, or a neural teacher's likeliest."""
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

    If the epochs would take longer than `seconds`, the schedule hurries and ends early.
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
    """Minus the log of the summed probability [batch] of the actions that fit [batch, actions]."""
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
    """None if there are no examples."""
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
