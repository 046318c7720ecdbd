"""Round-robin matches between agents, and the ratings fitted to them."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vgc_rl.agents.roster import HEURISTICS, YARDSTICK
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.evaluation.ratings import fit_ratings
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.reporting.intervals import Estimate
from vgc_rl.reporting.search_tally import SearchTally
from vgc_rl.runtime import workspace
from vgc_rl.runtime.agent_names import find_player
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.dispatch import Dispatcher


@dataclass
class CrossPlay:
    anchor: str
    ratings: dict[str, Estimate]
    """Strongest first."""
    scores: dict[tuple[str, str], MatchScore]
    """Each pair, both ways round."""
    specialists: list[str]
    """The agents that held teams of their own."""

    def win_rates(self) -> list[list[float | None]]:
        """Returns the win rate of each row against each column, in the order of `ratings`."""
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


def default_agents(config: Config) -> list[str]:
    files = {"latest": config.checkpoint_path, "best": workspace.best_checkpoint(config)}
    return [*HEURISTICS, *(name for name, path in files.items() if path.exists())]


def cross_play(context: RunContext, names: Sequence[str], battles: int, mode: str) -> CrossPlay:
    """Every agent against every other; `battles` is for each pair."""
    config = context.config
    agents = {name: find_player(config, context.dex, name, mode) for name in names}
    if len(agents) < 2:
        raise UserError("Name two or more different agents, or none for the usual ones.")
    pairings = {
        (a, b): Pairing.of(agents[a], agents[b], context.teams)
        for a, b in itertools.combinations(agents, 2)
    }
    table = play_and_rate(config, context.dispatcher, pairings, battles, "Cross-play")
    for a, b in pairings:
        table.scores[a, b].require_battles(of=f"{a} against {b}")
    return table


def play_and_rate(
    config: Config,
    dispatcher: Dispatcher,
    pairings: Mapping[tuple[str, str], Pairing],
    battles: int,
    title: str,
) -> CrossPlay:
    """Plays the pairings and fits ratings, anchored on the yardstick or else the first agent."""
    played = play_pairings(config, dispatcher, list(pairings.values()), battles, title)
    scores = {}
    for (a, b), score in zip(pairings, played, strict=True):
        scores[a, b], scores[b, a] = score, score.reversed()
    agents = [name for pair in pairings for name in pair]
    anchor = YARDSTICK if YARDSTICK in agents else agents[0]
    ratings = fit_ratings((scores[pair].as_result(*pair) for pair in pairings), anchor)
    ranked = dict(sorted(ratings.items(), key=lambda rating: -rating[1].value))
    held = (teams for pairing in pairings.values() for teams in (pairing.teams_a, pairing.teams_b))
    specialists = {name for name, teams in zip(agents, held, strict=True) if teams}
    return CrossPlay(anchor, ranked, scores, sorted(specialists))
