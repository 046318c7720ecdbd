"""Analyses one position: the probability and the value that an agent gives each choice."""

import math
import numbers
import os
from pathlib import Path
from typing import NamedTuple

from vgc_rl.agents.roster import NeuralSpec, SearchSpec
from vgc_rl.agents.search import is_in_mid_turn
from vgc_rl.agents.search.lookahead import Pair
from vgc_rl.agents.search.notebook import Notebook
from vgc_rl.agents.search.scenarios import Situation
from vgc_rl.agents.search.thinking import finish
from vgc_rl.api.opening import PathOrText
from vgc_rl.battle.choices import MAX_OPTIONS, Choices, summed_by_effect
from vgc_rl.battle.state import BattleState
from vgc_rl.coach.analysis import Question
from vgc_rl.coach.calibration import IN_ITS_FORMAT
from vgc_rl.coach.judge import Judge
from vgc_rl.coach.opening import open_game
from vgc_rl.coach.review.given_teams import GivenTeams
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.envs.single_agent import SingleAgentEnv
from vgc_rl.envs.stepped_battles import in_play
from vgc_rl.errors import RunError, UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.reporting.narration import describe_choice
from vgc_rl.runtime.context import RunContext
from vgc_rl.showdown.lookahead import DeterminizationError


class RatedChoice(NamedTuple):
    text: str
    action: tuple[int, int]
    """The choice as an action for an environment's `step`."""
    probability: float
    """The probability that the policy plays this choice, or another with the same effect."""
    value: float | None
    """The value from a one-turn search, from -1 to 1. None if the choice was not searched."""


class Position(NamedTuple):
    state: BattleState
    choices: Choices
    situation: Situation | None
    """None where search cannot begin: at team preview, and in the middle of a turn."""


def position_in(
    context: RunContext,
    source: object,
    turn: int | None,
    side: str | None,
    my_team: PathOrText | None,
) -> Position:
    if not (isinstance(turn, numbers.Integral | None) and isinstance(side, str | None)):
        raise UserError('turn is a number, and side is "p1", "p2" or a player\'s name.')
    if any(isinstance(path, str) and "\n" in path for path in (source, my_team)):
        raise UserError("Give the replay and the team as paths of files, and not as text.")
    if isinstance(source, str | os.PathLike):
        team = Path(my_team).expanduser() if my_team else None
        given = GivenTeams.read(context.teams, team, None)
        replay, first = open_game(context.teams, Path(source).expanduser(), side, given)
        return _in_replay(context, replay, first if turn is None else turn)
    env = getattr(source, "unwrapped", source)
    if not isinstance(env, SingleAgentEnv) or (turn, side, my_team) != (None, None, None):
        raise UserError("Give a replay's path and a turn, or else a VGC-v0 environment alone.")
    seat = in_play(env.battle).seat
    if seat.dex.format != context.dex.format:
        raise UserError(f"Load the agent with the environment's format, {seat.dex.format}.")
    if "teamPreview" in seat.state.request or is_in_mid_turn(seat):
        return Position(seat.state, seat.choices, None)
    return Position(seat.state, seat.choices, Notebook.of(seat).situation(context.teams.usage))


def _in_replay(context: RunContext, replay: OpenedReplay, turn: int) -> Position:
    decisions = replay.decisions[replay.side]
    if turn == 0:
        return Position(decisions[0].state, decisions[0].choices, None)
    ours = replay.turn_to_play(turn)
    return Position(ours.state, ours.choices, replay.question(ours, context.teams.usage).situation)


def rate_choices(context: RunContext, agent: Checkpoint, position: Position) -> list[RatedChoice]:
    config, (state, choices, situation) = context.config, position
    network = NeuralSpec(agent.to_bytes(), greedy=True)
    search = SearchSpec(network, config.review_outcomes, None, context.teams.usage_text)
    analyst = Judge(search, IN_ITS_FORMAT).analyst(context.dex, context.showdown)
    policy = finish(analyst.lookahead.policy(state, choices))
    chances = summed_by_effect(state, choices, {pair: math.exp(p) for pair, p in policy.items()})
    values: dict[Pair, float] = {}
    if situation:
        try:
            analysis = analyst.rate(Question(situation, choices), config.rng("analyse"))
        except DeterminizationError as error:
            raise RunError(f"That position cannot be searched. {error}") from error
        values = {rated.pair: rated.value for rated in analysis.ratings}
    return [
        RatedChoice(
            describe_choice(state, choices, *pair),
            divmod(choices.action_of(*pair), MAX_OPTIONS),
            chance,
            values.get(pair),
        )
        for pair, chance in chances.items()
    ]
