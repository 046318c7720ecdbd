"""Turns people's games into observations, each with the pairs that fit what was played."""

from collections.abc import Callable, Iterable

import numpy as np

from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.battle.view import reward_for
from vgc_rl.encoder.observations import Arrays, Encoder
from vgc_rl.replays.human.decisions import players_decisions
from vgc_rl.replays.human.games import Game
from vgc_rl.teams.usage import Usage

USUAL_RATING = 1200
"""For a player who has none, as in a tournament."""
RATING_TO_DOUBLE = 250
"""A player's weight doubles with each this many points."""
LOSERS_WEIGHT = 0.6


def examples_in(
    games: Iterable[Game],
    usage: Usage,
    encoder: Encoder,
    heartbeat: Callable[[], None] = lambda: None,
) -> Arrays:
    """Observations, with `fits` [30, 30], the game's `outcome`, and a `weight` of about 1.

    Where nothing is known of the choice every legal pair fits, so that only the value learns.
    """
    players = [
        (decisions, reward_for(side, game.winner), game.ratings[side] or USUAL_RATING)
        for game in games
        for side, decisions in players_decisions(game, usage).items()
    ]
    batches: list[Arrays] = []
    # All games advance together, since a state is good only until its next decision.
    while not batches or players:
        steps = [(player, next(player[0], None)) for player in players]
        players = [player for player, decision in steps if decision]
        decisions = [decision for _, decision in steps if decision]
        batch = encoder.encode((decision.state, decision.choices) for decision in decisions)
        fits = np.zeros((len(decisions), MAX_OPTIONS, MAX_OPTIONS), np.bool_)
        for row, decision in enumerate(decisions):
            firsts, seconds = np.transpose(decision.fits or decision.choices.pairs())
            fits[row, firsts, seconds] = True
        outcomes = [outcome for _, outcome, _ in players]
        weights = [_weight(outcome, rating) for _, outcome, rating in players]
        labels = {
            "outcome": np.array(outcomes, np.float32),
            "weight": np.array(weights, np.float32),
        }
        batches.append(batch | labels | {"fits": fits})
        heartbeat()
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _weight(outcome: float, rating: int) -> float:
    skill = 2 ** min(2, (rating - USUAL_RATING) / RATING_TO_DOUBLE)
    return skill * (LOSERS_WEIGHT if outcome < 0 else 1)
