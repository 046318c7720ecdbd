"""Evaluation during training: the learner's rating, and which of its selves is `best`."""

from dataclasses import dataclass, field

from vgc_rl.agents.roster import YARDSTICK, AgentSpec, NeuralSpec
from vgc_rl.config import Config
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.evaluation.ratings import Result, fit_ratings
from vgc_rl.evaluation.score import Score
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime.agent_names import (
    PRETRAINED,
    PRETRAINED_FORMAT,
    find_agent,
    find_target,
)
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.packed import fingerprint
from vgc_rl.training.rivals import TARGET, Rivals

FIXED_OPPONENTS = ("max_base_power", YARDSTICK, "fuzzy_heuristic")
SNAPSHOT = "oldest_snapshot"
MOST_RESULTS = 1000
"""A fit's cost grows with the cube of the players, so a long run forgets its oldest ones."""


@dataclass
class Standings:
    """The evaluations' results. One fit over them all rates each past learner."""

    results: list[Result] = field(default_factory=list)
    teams: str = ""
    """A fingerprint of the teams on which, and the mode in which, those were played."""
    best_iteration: int = 0
    best: Checkpoint | None = None


@dataclass
class Evaluator:
    """It plays on the validation teams. These battles are never trained on."""

    config: Config
    dispatcher: Dispatcher
    teams: TeamLibrary
    standings: Standings
    rivals: Rivals
    guests: dict[str, AgentSpec]
    """Opponents that only some runs have."""

    def is_due(self, iteration: int) -> bool:
        return iteration == 1 or iteration % self.config.eval_interval == 0

    def evaluate(self, learner: Checkpoint, iteration: int) -> dict[str, float]:
        scores, standings = self._play(learner, iteration), self.standings
        if not scores:
            return {}
        teams = fingerprint(self.teams.validation) + fingerprint(self.teams.mine or ())
        teams += "" if self.config.eval_mode == "greedy" else " sampled"
        if teams != standings.teams:
            standings.results, standings.teams = [], teams
        me, champion = _player(iteration), _player(standings.best_iteration)
        players = {"best": champion, SNAPSHOT: self.rivals.oldest_snapshot}
        for name, score in scores.items():
            standings.results.append(score.as_result(me, players.get(name) or name))
        older, recent = standings.results[:-MOST_RESULTS], standings.results[-MOST_RESULTS:]
        standings.results = [result for result in older if result.one == champion] + recent
        ratings = fit_ratings(standings.results, YARDSTICK)
        if champion not in ratings or ratings[me].value >= ratings[champion].value:
            standings.best, standings.best_iteration, champion = learner, iteration, me
        return {
            **{f"win_rate/{name}": score.win_rate for name, score in scores.items()},
            **({"rating/pretrained": ratings[PRETRAINED].value} if PRETRAINED in scores else {}),
            "rating/latest": ratings[me].value,
            "rating/latest_low": ratings[me].low,
            "rating/latest_high": ratings[me].high,
            "rating/battles": min(score.battles for score in scores.values()),
            "rating/best": ratings[champion].value,
            "rating/best_episode": standings.best_iteration,
        }

    def _play(self, learner: Checkpoint, iteration: int) -> dict[str, Score]:
        config, others, mine = self.config, self.teams.validation, self.teams.mine
        greedy = config.eval_mode == "greedy"
        opponents: dict[str, AgentSpec] = {name: name for name in FIXED_OPPONENTS}
        # `best` defends its title, so that a lucky rating does not last. A specialist cannot,
        # since it would have to hold other teams.
        if self.standings.best and not mine:
            opponents["best"] = NeuralSpec(self.standings.best.to_bytes(), greedy)
        if (snapshot := self.rivals.oldest_snapshot) and not mine:
            opponents[SNAPSHOT] = self.rivals.member(snapshot, greedy)
        opponents |= self.guests
        spec = NeuralSpec(learner.to_bytes(), greedy)
        pairings = [Pairing(spec, other, others, mine) for other in opponents.values()]
        played = play_pairings(
            config, self.dispatcher, pairings, config.eval_battles, purpose=iteration
        )
        return {name: s for name, s in zip(opponents, played, strict=True) if s.battles}


def guests_of(config: Config, dex: Dex, exploits: str | None) -> dict[str, AgentSpec]:
    """`pretrained` in its own format, and an exploiter's target."""
    greedy, guests = config.eval_mode == "greedy", {}
    if config.eval_battles and config.base_format == PRETRAINED_FORMAT:
        guests[PRETRAINED] = find_agent(config, dex, PRETRAINED, greedy)
    if exploits:
        guests[TARGET] = find_target(config, dex, exploits, greedy)
    return guests


def _player(iteration: int) -> str:
    return f"episode {iteration}"  # As checkpoints have it.
