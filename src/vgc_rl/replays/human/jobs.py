"""The work on people's games that is shared out among workers."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vgc_rl.agents.roster import Link
from vgc_rl.replays.human.decisions import players_decisions
from vgc_rl.replays.human.files import Skip
from vgc_rl.replays.human.games import Game, UnusableGameError, read_game
from vgc_rl.replays.human.reveals import RevealedTeam, revealed_teams
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.usage import Usage, parse_usage

GAMES_A_JOB = 100
CHARACTERS_A_JOB = 4 * 1024 * 1024

UNREADABLE = (LookupError, ValueError, TypeError, AttributeError, ZeroDivisionError)
"""The errors raised by a log that is truncated, edited, or from a Showdown with other data."""


class CheckedGame(NamedTuple):
    game: Game
    labels: Counter[str]
    """How many of its decisions have each kind of label."""
    teams: list[RevealedTeam]


def batched(logs: Iterator[str | Skip]) -> Iterator[list[str | Skip]]:
    for first in logs:
        batch, size = [first], len(first)
        for found in itertools.islice(logs, GAMES_A_JOB - 1):
            batch.append(found)
            if (size := size + len(found)) > CHARACTERS_A_JOB:
                break
        yield batch


@dataclass(frozen=True)
class CheckJob:
    format: str
    usage: str | None
    """Usage statistics as JSON. If given, each game's decisions are also rebuilt, as a check."""
    logs: list[str | Skip]
    min_rating: int | None = None
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> list[CheckedGame | Skip]:
        usage, results = parse_usage(load_dex(showdown, self.format), self.usage or ""), []
        for found in self.logs:
            results.append(found if isinstance(found, Skip) else self._check(usage, found))
            link.heartbeat()
        return results

    def _check(self, usage: Usage, log: str) -> CheckedGame | Skip:
        try:
            game = read_game(usage.dex, log, self.min_rating)
            if not any(line.startswith("|move|") for line in game.lines):
                return Skip("with no turn played")
            teams = revealed_teams(usage.dex, game)
            if self.usage is None:
                return CheckedGame(game, Counter(), teams)
            players = players_decisions(game, usage, teams).values()
            labels = Counter[str](each.label for decisions in players for each in decisions)
        except UnusableGameError as error:
            return Skip(str(error))
        except UNREADABLE:
            return Skip("with a line that cannot be followed")
        return CheckedGame(game, labels, teams) if labels else Skip("with Illusion on both sides")
