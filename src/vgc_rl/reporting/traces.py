"""Saves a trace of one update: some of its trajectories, and its gradient statistics."""

import io
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from vgc_rl.files import write_atomically
from vgc_rl.learning.batches import Data
from vgc_rl.rollout.jobs import Outcome

KIND = "vgc-rl trace"
VERSION = 1
_FIGURES = ("norm", "mean", "std", "largest")


class GradientTally:
    def __init__(self, model: nn.Module) -> None:
        self._model = model
        self._steps: defaultdict[str, list[list[float]]] = defaultdict(list)

    def add(self) -> None:
        for name, parameter in self._model.named_parameters():
            if (grad := parameter.grad) is not None:
                figures = grad.norm(), grad.mean(), grad.std(correction=0), grad.abs().max()
                self._steps[name].append(torch.stack(figures).tolist())

    def means(self) -> dict[str, dict[str, float]]:
        """Returns each parameter's gradient statistics, averaged over the optimiser's steps."""
        return {
            name: dict(zip(_FIGURES, np.mean(steps, axis=0).tolist(), strict=True))
            for name, steps in self._steps.items()
        }


def write_trace(
    run_dir: Path, iteration: int, outcomes: Sequence[Outcome], rows: Data, gradients: GradientTally
) -> None:
    """`rows` must begin with the decisions of `outcomes`, in their order."""
    places = [
        (battle, trajectory.side, turn)
        for battle, outcome in enumerate(outcomes)
        for trajectory in outcome.trajectories
        for turn in trajectory.turns[:-1]
    ]
    arrays: dict[str, Any] = {
        name: column[: len(places)] for name, column in rows.items() if name != "is_new"
    }
    arrays |= zip(("battle", "side", "turn"), np.array(places, int).reshape(-1, 3).T, strict=True)
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    summary = {
        "kind": KIND,
        "version": VERSION,
        "episode": iteration,
        "gradients": gradients.means(),
        "battles": [
            asdict(o.match.spec)
            | {"players": o.match.players, "winner": o.winner, "answers": o.answers}
            for o in outcomes
        ],
    }
    path = run_dir / "traces" / f"episode-{iteration:06d}"
    write_atomically(path.with_suffix(".npz"), packed.getvalue())
    write_atomically(path.with_suffix(".json"), json.dumps(summary, indent=1).encode())
