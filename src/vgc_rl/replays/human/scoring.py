"""Scores how well a network predicts human players' choices and the winner."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from vgc_rl.agents.inference import predict
from vgc_rl.agents.roster import Link, network_from
from vgc_rl.encoder import columns
from vgc_rl.replays.human.examples import examples_in
from vgc_rl.replays.human.games import Game
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.usage import parse_usage

Sums = Counter[str]


@dataclass(frozen=True)
class ScoreJob:
    format: str
    usage: str
    checkpoint: bytes
    games: list[Game]
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> Sums:
        dex = load_dex(showdown, self.format)
        network, usage = network_from(self.checkpoint, dex), parse_usage(dex, self.usage)
        rows: dict[str, Any] = examples_in(
            self.games, usage, network.architecture.encoder(dex), link.heartbeat
        )
        prediction = predict(network, rows)
        log_probs, values = prediction.log_probs.numpy(), prediction.values.numpy()
        field = dict(zip(columns.FIELD, rows["field"].T, strict=True))
        is_preview, is_turn = field["preview"] > 0, field["preview"] + field["replacing"] == 0

        fits, legal = (rows[name].reshape(log_probs.shape) for name in ("fits", "legal"))
        is_labelled = fits.sum(1) < legal.sum(1)
        agrees = fits[np.arange(len(fits)), log_probs.argmax(1)]
        likelihoods = np.logaddexp.reduce(np.where(fits, log_probs, -np.inf), axis=1)
        turns, previews = is_turn & is_labelled, is_preview & is_labelled

        outcome, positions = rows["outcome"], is_turn & (rows["outcome"] != 0)
        errors = (values.clip(-1, 1) - outcome) / 2
        lead = field["my_hp"] - field["foe_hp"]
        sums = {
            "turns": turns,
            "agreement": agrees[turns],
            "log_likelihood": likelihoods[turns],
            "previews": previews,
            "preview_agreement": agrees[previews],
            "positions": positions,
            "value_accuracy": (1 + np.sign(values * outcome))[positions] / 2,
            "brier": errors[positions] ** 2,
            "hp_accuracy": (1 + np.sign(lead * outcome))[positions] / 2,
        }
        return Counter({name: terms.sum(dtype=float).item() for name, terms in sums.items()})


def figures_from(sums: Sums) -> dict[str, float | None]:
    """Each count, and the means over it; `None` where there is nothing to average."""
    means = {
        "turns": ("agreement", "log_likelihood"),
        "previews": ("preview_agreement",),
        "positions": ("value_accuracy", "brier", "hp_accuracy"),
    }
    figures: dict[str, float | None] = {}
    for count, names in means.items():
        figures[count] = round(sums[count])
        figures |= {name: sums[name] / sums[count] if sums[count] else None for name in names}
    return figures
