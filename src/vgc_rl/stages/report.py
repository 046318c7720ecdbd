"""Gathers what a run's report shows: its curves, and some battles played now."""

import logging

from vgc_rl.agents.roster import YARDSTICK, AgentSpec, NeuralSpec
from vgc_rl.learning.pool import Pool
from vgc_rl.learning.ratings import Rating, fit_ratings
from vgc_rl.learning.schedule import Progress
from vgc_rl.reporting.habits import Habits
from vgc_rl.reporting.report_page import RunFacts, Share
from vgc_rl.reporting.training_log import read_curves
from vgc_rl.rollout.jobs import Outcome
from vgc_rl.stages import workspace
from vgc_rl.stages.agent_names import find_agent, find_stored
from vgc_rl.stages.evaluation import A, Pairing, play_with_bar
from vgc_rl.stages.run_state import read_pool
from vgc_rl.stages.setting import Setting

OPPONENT = "fuzzy_heuristic"
MOST_TEAMS = 12

log = logging.getLogger(__name__)


def gather(setting: Setting, battles: int) -> RunFacts:
    """`battles` is for each team, and for each pairing in the pool."""
    config, checkpoint = setting.config, find_stored(setting, "latest")
    latest = NeuralSpec(checkpoint.of(checkpoint.network(setting.dex)).to_bytes(), greedy=True)
    training = checkpoint.training or {"progress": vars(Progress()), "pool": {}}
    curves = read_curves(config.run_dir)
    if not curves:
        log.warning("There are no curves in %s.", config.run_dir)
    by_team, habits = _play_each_team(setting, latest, battles)
    return RunFacts(
        name=config.run_dir.name,
        format=checkpoint.format,
        config=checkpoint.config,
        progress=training["progress"],
        curves=curves,
        opponent=OPPONENT,
        by_team=by_team,
        habits=habits,
        ratings=_rate_pool(setting, latest, Pool(**training["pool"]), battles),
        rating_battles=battles,
    )


def _play_each_team(
    setting: Setting, latest: AgentSpec, battles: int
) -> tuple[list[Share], Habits]:
    rivals, habits = setting.validation_teams, Habits()
    teams = (setting.my_teams or rivals)[:MOST_TEAMS]

    def count(outcome: Outcome) -> None:
        side = outcome.match.players.index(A)
        if outcome.replay and (view := outcome.replay["views"][side]):
            habits.add(setting.dex, view, won=outcome.winner == side)

    pairings = [Pairing(latest, OPPONENT, rivals, [team]) for team in teams]
    scores = play_with_bar(setting, pairings, battles, "Teams", count)
    shares = [
        Share(setting.team_name(team), score.wins, score.battles)
        for team, score in zip(teams, scores, strict=True)
        if score.battles
    ]
    return shares, habits


def _rate_pool(setting: Setting, latest: AgentSpec, pool: Pool, battles: int) -> dict[str, Rating]:
    """Against two yardsticks only, since every pair of a full pool would take many minutes."""
    files = read_pool(setting, pool)
    agents: dict[str, AgentSpec] = {
        name.removesuffix(".pt"): NeuralSpec(data, greedy=True) for name, data in files.items()
    }
    if workspace.best_checkpoint(setting.config).exists():
        agents["best"] = find_agent(setting, "best", greedy=True)
    agents[YARDSTICK] = YARDSTICK
    pairs = [(name, judge) for name in agents for judge in ("latest", OPPONENT)]
    pairs.append(("latest", OPPONENT))
    agents |= {"latest": latest, OPPONENT: OPPONENT}
    pairings = [Pairing(agents[a], agents[b], setting.validation_teams) for a, b in pairs]
    scores = play_with_bar(setting, pairings, battles, "The pool")
    results = (score.as_result(*pair) for pair, score in zip(pairs, scores, strict=True))
    return fit_ratings(results, YARDSTICK)
