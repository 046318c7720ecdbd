"""Gathers the data for a run's report: its logged curves, and the results of fresh battles."""

import logging

from vgc_rl.agents.roster import YARDSTICK, AgentSpec, NeuralSpec
from vgc_rl.config import Config
from vgc_rl.config.file import GivenSettings
from vgc_rl.evaluation.cross_play import play_and_rate
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.evaluation.score import A
from vgc_rl.learning.pool import Pool
from vgc_rl.reporting.habits import Habits
from vgc_rl.reporting.report_page import RunFacts, Share
from vgc_rl.reporting.training_log import read_curves
from vgc_rl.rollout.jobs import Outcome
from vgc_rl.runtime import workspace
from vgc_rl.runtime.agent_names import (
    PRETRAINED,
    PRETRAINED_FORMAT,
    find_agent,
    find_stored,
)
from vgc_rl.runtime.checkpoints import require_format
from vgc_rl.runtime.context import RunContext
from vgc_rl.showdown.dex import Dex
from vgc_rl.training.rivals import read_pool
from vgc_rl.training.run_state import progress_of
from vgc_rl.training.summary import RunSummary

OPPONENT = "fuzzy_heuristic"
MOST_TEAMS = 12

log = logging.getLogger(__name__)


def gather(context: RunContext, given: GivenSettings, name: str | None, battles: int) -> RunFacts:
    """`name` names a forked run. `battles` is the number per team, and per pairing in the pool."""
    config, dex, teams, dispatcher = context.config, context.dex, context.teams, context.dispatcher
    checkpoint = find_stored(config, "latest")
    latest = NeuralSpec(checkpoint.of(checkpoint.network(dex)).to_bytes(), greedy=True)
    curves = read_curves(config.run_dir)
    require_format(checkpoint, config)
    if not curves:
        log.warning("There are no curves in %s.", config.run_dir)
    own = teams.for_agent(given.team_flag(), checkpoint.teams)
    by_team, habits = _play_each_team(context, latest, own or teams.validation, battles)

    pool = Pool.from_stored(**checkpoint.training["pool"]) if checkpoint.training else Pool()
    agents = _pool_agents(config, dex, pool) | {YARDSTICK: YARDSTICK, "latest": latest}
    # Against two opponents at most, since every pair of a full pool would take many minutes.
    opponents: dict[str, AgentSpec] = {OPPONENT: OPPONENT, **({} if own else {"latest": latest})}
    pairings = {
        (member, opponent): Pairing(agents[member], spec, teams.validation, own)
        for member in agents
        for opponent, spec in opponents.items()
        if member != opponent
    }
    table = play_and_rate(config, dispatcher, pairings, battles, "The pool")
    summary = RunSummary.of(config, given, name, checkpoint)
    return RunFacts(
        trend=summary.trend,
        verdict=list(summary.sentences()),
        elo=summary.curve.points() if summary.curve else {},
        is_specialist=bool(own),
        name=config.run_dir.name,
        format=checkpoint.format,
        config=checkpoint.config,
        progress=progress_of(checkpoint),
        curves=curves,
        opponent=OPPONENT,
        by_team=by_team,
        habits=habits,
        ratings=table.ratings,
        rating_battles=battles,
    )


def _play_each_team(
    context: RunContext, latest: AgentSpec, held: list[str], battles: int
) -> tuple[list[Share], Habits]:
    config, dex, teams, dispatcher = context.config, context.dex, context.teams, context.dispatcher
    held, habits = held[:MOST_TEAMS], Habits()

    def count(outcome: Outcome) -> None:
        side = outcome.match.players.index(A)
        if outcome.replay and (view := outcome.replay["views"][side]):
            habits.add(dex, view, won=outcome.winner == side)

    pairings = [Pairing(latest, OPPONENT, teams.validation, [team]) for team in held]
    scores = play_pairings(config, dispatcher, pairings, battles, "Teams", count)
    shares = [
        Share(teams.name(team), score.wins, score.battles)
        for team, score in zip(held, scores, strict=True)
        if score.battles
    ]
    return shares, habits


def _pool_agents(config: Config, dex: Dex, pool: Pool) -> dict[str, AgentSpec]:
    agents: dict[str, AgentSpec] = {
        name.removesuffix(".pt"): NeuralSpec(data, greedy=True)
        for name, data in read_pool(config, dex, pool).items()
    }
    if workspace.best_checkpoint(config).exists():
        agents["best"] = find_agent(config, dex, "best", greedy=True)
    if config.base_format == PRETRAINED_FORMAT:
        agents[PRETRAINED] = find_agent(config, dex, PRETRAINED, greedy=True)
    return agents
