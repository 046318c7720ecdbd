"""Turns people's games into observations, each with the option pairs consistent with the log."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.battle.view import reward_for
from vgc_rl.encoder.observations import Arrays, Encoder
from vgc_rl.replays.human.decisions import Decision, players_decisions
from vgc_rl.replays.human.games import Game
from vgc_rl.teams.usage import Usage

USUAL_RATING = 1200
"""The rating assumed for an unrated player, as in a tournament."""
RATING_TO_DOUBLE = 250
"""The rating gain, in points, that doubles a player's sample weight."""
LOSERS_WEIGHT = 0.6


class _Player(NamedTuple):
    decisions: Iterator[Decision]
    battle: int
    side: int
    outcome: float
    rating: int | None


def examples_in(
    games: Iterable[Game],
    usage: Usage,
    encoder: Encoder,
    heartbeat: Callable[[], None] = lambda: None,
) -> Arrays:
    """Returns observations with `fits` [30, 30], the game's `outcome`, and a `weight` of about 1.

    Where nothing is known of the choice every legal pair fits, so that only the value learns.
    """
    players = [
        _Player(decisions, n, side, reward_for(side, game.winner), game.ratings[side])
        for n, game in enumerate(games)
        for side, decisions in players_decisions(game, usage).items()
    ]
    batches: list[Arrays] = []
    # All games advance together, since a state is valid only until its next decision.
    while not batches or players:
        steps = [(player, next(player.decisions, None)) for player in players]
        players = [player for player, decision in steps if decision]
        decisions = [decision for _, decision in steps if decision]
        batch = encoder.encode((decision.state, decision.choices) for decision in decisions)
        fits = np.zeros((len(decisions), MAX_OPTIONS, MAX_OPTIONS), np.bool_)
        for row, decision in enumerate(decisions):
            pairs = decision.fits or decision.choices.pairs()
            fits[row].put([decision.choices.action_of(*pair) for pair in pairs], True)
        labels = {
            "outcome": np.array([player.outcome for player in players], np.float32),
            "weight": np.array([_weight(player) for player in players], np.float32),
        }
        places = [(p.battle, p.side, d.state.turn) for p, d in zip(players, decisions, strict=True)]
        batches.append(batch | labels | place_columns(places) | {"fits": fits})
        heartbeat()
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def place_columns(places: list[tuple[int, int, int]]) -> Arrays:
    """Returns the `battle`, `side` and `turn` columns, from one such tuple for each decision."""
    columns = np.array(places, np.int64).reshape(-1, 3).T.copy()
    return dict(zip(("battle", "side", "turn"), columns, strict=True))


def _weight(player: _Player) -> float:
    skill = 2 ** min(2, ((player.rating or USUAL_RATING) - USUAL_RATING) / RATING_TO_DOUBLE)
    return skill * (LOSERS_WEIGHT if player.outcome < 0 else 1)
