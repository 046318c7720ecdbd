"""Every agent against every other, and the ratings that follow."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vgc_rl.agents.roster import HEURISTICS, YARDSTICK
from vgc_rl.errors import UserError
from vgc_rl.learning.ratings import Rating, fit_ratings
from vgc_rl.reporting.search_tally import SearchTally
from vgc_rl.stages import workspace
from vgc_rl.stages.agent_names import find_agent
from vgc_rl.stages.evaluation import Pairing, Score, play_with_bar
from vgc_rl.stages.setting import Setting


@dataclass
class CrossPlay:
    anchor: str
    ratings: dict[str, Rating]
    """Strongest first."""
    scores: dict[tuple[str, str], Score]
    """Each pair, both ways round."""

    def win_rates(self) -> list[list[float | None]]:
        """Of each row against each column, in the order of `ratings`."""
        rates = {pair: score.win_rate for pair, score in self.scores.items()}
        return [[rates.get((row, column)) for column in self.ratings] for row in self.ratings]

    def search(self) -> SearchTally:
        return SearchTally.of_all(score.search for (a, b), score in self.scores.items() if a < b)

    def as_json(self) -> dict[str, Any]:
        return {
            "anchor": self.anchor,
            "ratings": {
                name: {"rating": rating.value, "ci95": [rating.low, rating.high]}
                for name, rating in self.ratings.items()
            },
            "matches": [{"a": a, "b": b, **s.as_json()} for (a, b), s in self.scores.items()],
        }


def default_agents(setting: Setting) -> list[str]:
    config = setting.config
    files = {"latest": config.checkpoint_path, "best": workspace.best_checkpoint(config)}
    return [*HEURISTICS, *(name for name, path in files.items() if path.exists())]


def cross_play(setting: Setting, names: Sequence[str], battles: int, greedy: bool) -> CrossPlay:
    """`battles` is for each pair."""
    agents = {name: find_agent(setting, name, greedy) for name in names}
    if len(agents) < 2:
        raise UserError("Name two or more different agents, or none for the usual ones.")
    pairs = list(itertools.combinations(agents, 2))
    pairings = [Pairing(agents[a], agents[b], setting.eval_teams) for a, b in pairs]
    played = play_with_bar(setting, pairings, battles, "Cross-play")
    scores = {}
    for (a, b), score in zip(pairs, played, strict=True):
        if not score.battles:
            raise UserError(f"Every battle of {a} against {b} failed, so there is no result.")
        scores[a, b], scores[b, a] = score, score.reversed()
    anchor = YARDSTICK if YARDSTICK in agents else names[0]
    ratings = fit_ratings((scores[pair].as_result(*pair) for pair in pairs), anchor)
    return CrossPlay(anchor, dict(sorted(ratings.items(), key=lambda r: -r[1].value)), scores)
