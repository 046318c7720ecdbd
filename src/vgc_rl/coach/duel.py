"""One battle of a person against an agent."""

import secrets
from pathlib import Path

from vgc_rl.agents.seat import Agent
from vgc_rl.rollout.arena import Arena, Game, Match
from vgc_rl.rollout.jobs import outcome_of
from vgc_rl.runtime.agent_names import local_agent
from vgc_rl.runtime.context import RunContext
from vgc_rl.teams.sampling import draw_battle

TURN_LIMIT = 1000
"""Showdown's own."""


def duel(
    context: RunContext,
    person: Agent,
    opponent: str,
    greedy: bool,
    my_team: Path | None = None,
    their_team: Path | None = None,
) -> Game:
    """The person has the first seat."""
    config, dex, showdown = context.config, context.dex, context.showdown
    agents = {"you": person, "agent": local_agent(config, dex, showdown, opponent, greedy)}
    mine = context.teams.load(my_team or config.teams)
    spec = draw_battle(config, secrets.SystemRandom(), mine, context.teams.for_playing(their_team))
    [game] = Arena(showdown, dex, agents, 1, TURN_LIMIT).play([Match(spec, ("you", "agent"))])
    context.dispatcher.failures.review([outcome_of(game)])
    return game
