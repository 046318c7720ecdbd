"""Solves team preview as a zero-sum game, with payoffs from battles and the value head."""

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from vgc_rl.agents.search.lookahead import Floats, Lookahead
from vgc_rl.agents.search.thinking import finish
from vgc_rl.coach.advice import Lineup, all_lineups
from vgc_rl.errors import RunError
from vgc_rl.rollout.arena import Game, Match
from vgc_rl.showdown.simulator import BattleSpec, advance
from vgc_rl.teams.packed import species_of

LEAST_SHARE = 0.005
BATTLES_AT_ONCE = 256


class Equilibrium(NamedTuple):
    ours: dict[Lineup, float]
    theirs: dict[Lineup, float]
    """How often each side should bring each lineup, most frequent first."""


class PreviewGame(NamedTuple):
    ours: list[Lineup]
    theirs: list[Lineup]
    payoffs: Floats
    """Our value for each pair of lineups, with shape [ours, theirs]."""


def preview_game(
    lookahead: Lookahead,
    spec: BattleSpec,
    blind: Mapping[Lineup, float],
    habits: Mapping[Lineup, float] | None = None,
) -> PreviewGame:
    """Builds the payoff matrix, with us as the first side.

    `blind` holds our lineups' win rates against a foe that follows its `habits`, or else its
    policy. Those rates set each row's mean, since battles measure a lineup best; the value head
    adds how the payoff varies with the foe's lineup.
    """
    ours, theirs = (list(all_lineups(len(species_of(team)))) for team in spec.teams)
    payoffs = _payoffs(lookahead, spec, ours, theirs)
    habits = habits or foes_habits(lookahead, spec)
    expected = payoffs @ np.array([habits.get(lineup, 0) for lineup in theirs])
    payoffs += (2 * np.array([blind[lineup] for lineup in ours]) - 1 - expected)[:, None]
    return PreviewGame(ours, theirs, payoffs)


def solve_preview(game: PreviewGame) -> Equilibrium:
    def mix(lineups: list[Lineup], payoffs: Floats) -> dict[Lineup, float]:
        shares = sorted(zip(lineups, maximin(payoffs).tolist(), strict=True), key=lambda p: -p[1])
        return {lineup: share for lineup, share in shares if share >= LEAST_SHARE}

    return Equilibrium(mix(game.ours, game.payoffs), mix(game.theirs, -game.payoffs.T))


def maximin(payoffs: Floats) -> Floats:
    """Returns the mixed strategy over rows that maximises the worst column's payoff."""
    rows, columns = payoffs.shape
    positive = payoffs - payoffs.min() + 1
    weights: Floats = linprog(np.ones(rows), -positive.T, -np.ones(columns)).x
    return weights / float(weights.sum())


def foes_habits(lookahead: Lookahead, spec: BattleSpec) -> dict[Lineup, float]:
    """Returns the policy's probability of each of the second side's lineups."""
    game = Game.of(Match(spec, ("", "")), lookahead.network.dex)
    game.deliver(*advance(lookahead.showdown, {0: spec}, {}))
    advance(lookahead.showdown, {}, {}, [0])
    seat = game.seats[1]
    chances = dict.fromkeys(all_lineups(len(seat.state.mine.team)), 0.0)
    for pair, log_prob in finish(lookahead.policy(seat.state, seat.choices)).items():
        (a, b), (c, d) = (
            sorted(s[n].members) for s, n in zip(seat.choices.slots, pair, strict=True)
        )
        chances[Lineup((a, b), (c, d))] += math.exp(log_prob)
    return chances


def _payoffs(
    lookahead: Lookahead, spec: BattleSpec, ours: list[Lineup], theirs: list[Lineup]
) -> Floats:
    """Returns turn 1 values [ours, theirs]. Each side's view gives its own back pair's effect."""
    groups = [
        [list(group) for _, group in itertools.groupby(side, key=lambda lineup: lineup.leads)]
        for side in (ours, theirs)
    ]
    blocks = list(itertools.product(*groups))
    # Neither side sees the other's back pair, so one battle evaluates one back pair for each side.
    starts = [
        (rows[n % len(rows)], columns[n % len(columns)])
        for rows, columns in blocks
        for n in range(max(len(rows), len(columns)))
    ]
    values = itertools.chain.from_iterable(
        _opening_values(lookahead, spec, starts[n : n + BATTLES_AT_ONCE])
        for n in range(0, len(starts), BATTLES_AT_ONCE)
    )
    payoffs = np.zeros((len(ours), len(theirs)))
    for rows, columns in blocks:
        views = np.array(list(itertools.islice(values, max(len(rows), len(columns)))))
        mine, foe = views[: len(rows), 0], -views[: len(columns), 1]
        cells = np.ix_([*map(ours.index, rows)], [*map(theirs.index, columns)])
        payoffs[cells] = mine[:, None] + foe - (mine.mean() + foe.mean()) / 2
    return payoffs


def _opening_values(
    lookahead: Lookahead, spec: BattleSpec, starts: list[tuple[Lineup, Lineup]]
) -> list[tuple[float, float]]:
    showdown, dex = lookahead.showdown, lookahead.network.dex
    games = {n: Game.of(Match(spec, ("", "")), dex) for n in range(len(starts))}
    choices = {n: [lineup.choice for lineup in start] for n, start in enumerate(starts)}
    previews = advance(showdown, dict.fromkeys(games, spec), {})
    for update in [*previews, *advance(showdown, {}, choices)]:
        games[update["id"]].deliver(update)
    advance(showdown, {}, {}, list(games))
    if error := next((game.error for game in games.values() if game.error), None):
        raise RunError(f"A battle failed as it began: {error}")
    states = [seat.current_state() for game in games.values() for seat in game.seats]
    values = finish(lookahead.values(states))
    return list(zip(values[::2], values[1::2], strict=True))
