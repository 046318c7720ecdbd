"""Evaluation during training: the learner's rating, and which of its selves is `best`."""

from dataclasses import dataclass, field

from vgc_rl.agents.roster import YARDSTICK, AgentSpec, NeuralSpec
from vgc_rl.learning.ratings import Result, fit_ratings
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.showdown.teams import fingerprint
from vgc_rl.stages.evaluation import Pairing, play_pairings
from vgc_rl.stages.self_play import TARGET
from vgc_rl.stages.setting import Setting

FIXED_OPPONENTS = ("max_base_power", YARDSTICK, "fuzzy_heuristic")
MOST_RESULTS = 1000
"""A fit's cost grows with the cube of the players, so a long run forgets its oldest ones."""


@dataclass
class League:
    """The evaluations' results. One fit over them all rates each past learner."""

    results: list[Result] = field(default_factory=list)
    teams: str = ""
    """A fingerprint of the teams on which, and the mode in which, those were played."""
    best_episode: int = 0
    best: Checkpoint | None = None

    def evaluate(
        self, setting: Setting, learner: Checkpoint, episode: int, target: AgentSpec | None
    ) -> dict[str, float]:
        """On the validation teams. These battles are never trained on."""
        greedy = setting.config.eval_mode == "greedy"
        opponents: dict[str, AgentSpec] = {name: name for name in FIXED_OPPONENTS}
        # `best` defends its title, so that a lucky rating does not last. A specialist cannot,
        # since it would have to hold other teams.
        if self.best and not setting.my_teams:
            opponents["best"] = NeuralSpec(self.best.to_bytes(), greedy)
        if target:
            opponents[TARGET] = target
        spec, rivals = NeuralSpec(learner.to_bytes(), greedy), setting.validation_teams
        pairings = [Pairing(spec, other, rivals, setting.my_teams) for other in opponents.values()]
        played = play_pairings(setting, pairings, setting.config.eval_battles, purpose=episode)
        scores = {name: s for name, s in zip(opponents, played, strict=True) if s.battles}
        if not scores:
            return {}
        teams = fingerprint(rivals) + fingerprint(setting.my_teams or ())
        teams += "" if greedy else " sampled"
        if teams != self.teams:
            self.results, self.teams = [], teams
        me, champion = _player(episode), _player(self.best_episode)
        for name, score in scores.items():
            self.results.append(score.as_result(me, champion if name == "best" else name))
        older, recent = self.results[:-MOST_RESULTS], self.results[-MOST_RESULTS:]
        self.results = [result for result in older if result.one == champion] + recent
        ratings = fit_ratings(self.results, YARDSTICK)
        if champion not in ratings or ratings[me].value >= ratings[champion].value:
            self.best, self.best_episode, champion = learner, episode, me
        return {
            **{f"win_rate/{name}": score.win_rate for name, score in scores.items()},
            "rating/latest": ratings[me].value,
            "rating/latest_low": ratings[me].low,
            "rating/latest_high": ratings[me].high,
            "rating/battles": min(score.battles for score in scores.values()),
            "rating/best": ratings[champion].value,
            "rating/best_episode": self.best_episode,
        }


def _player(episode: int) -> str:
    return f"episode {episode}"
