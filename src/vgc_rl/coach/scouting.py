"""What an opponent's past games show: their team, their sets and what they like to bring."""

import functools
import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vgc_rl.coach.advice import Lineup
from vgc_rl.coach.review.games import Batch, games_in, regular_player
from vgc_rl.coach.review.given_teams import merged
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage import Usage
from vgc_rl.teams.usage_tally import Member
from vgc_rl.teams.written import MOVES, PokemonSet, TeamText

log = logging.getLogger(__name__)


class PastGame(NamedTuple):
    members: dict[int, Member]
    """The team, keyed by species number. `entered` also holds species numbers."""
    entered: list[int]
    gimmick: str
    is_won: bool
    date: str


@dataclass
class Scouting:
    games: list[PastGame]
    """Games that were all played with the same team, newest first."""

    def team(self, dex: Dex) -> TeamText:
        """Returns the team as far as the games reveal it. Where they disagree, the newest wins."""
        sets, held = [], set[str | None]()
        for number in self.games[0].members:
            member = functools.reduce(merged, (game.members[number] for game in self.games))
            item, ability, nature, tera_type, moves = member.moveset
            facts = {
                "nature": nature,
                "teraType": tera_type,
                "item": None if item in held else item,
            }
            # Omit a partial set's ability: a set with an ability and a move counts as complete.
            facts["ability"] = ability if len(moves) >= MOVES and facts["item"] else None
            written: PokemonSet = {"species": dex.species[member.species].name}
            sets.append(
                written | {k: v for k, v in facts.items() if v} | {"moves": [*moves[:MOVES]]}
            )
            held.add(item)
        return TeamText(sets=sets)

    def lineups(self, numbers: list[int]) -> dict[Lineup, float]:
        """Returns each lineup's share of the games, for a team in the order of `numbers`.

        A game that did not reveal all four is split equally among the lineups consistent with it.
        """
        shares = defaultdict[Lineup, float](float)
        for game in self.games:
            first, second, *seen = map(numbers.index, game.entered)
            others = [place for place in range(len(numbers)) if place not in (first, second)]
            backs = [back for back in itertools.combinations(others, 2) if set(seen) <= set(back)]
            leads = min(first, second), max(first, second)
            for back in backs:
                shares[Lineup(leads, back)] += 1 / len(backs) / len(self.games)
        return dict(shares)


def scout(usage: Usage, path: Path, player: str | None, roster: Collection[int] | None) -> Scouting:
    """Returns the player's games with the species in `roster`, or else their commonest team."""
    batch = Batch.of(usage.dex, path, games_in(path))
    player = player or regular_player([*batch.games.values()])
    games = sorted(_games_of(usage, batch, player), key=lambda game: game.date, reverse=True)
    if not games:
        raise UserError(f"{path} holds no game of {player!r}.")
    [(commonest, _)] = Counter(frozenset(game.members) for game in games).most_common(1)
    kept = [game for game in games if game.members.keys() == set(roster or commonest)]
    if not kept:
        raise UserError(f"In none of these games did {player!r} have the six Pokémon of that team.")
    if len(kept) < len(games):
        log.info(
            "Left out %d of the %d games, which had another team.",
            len(games) - len(kept),
            len(games),
        )
    return Scouting(kept)


def _games_of(usage: Usage, batch: Batch, player: str) -> Iterator[PastGame]:
    for saved in batch.games.values():
        try:
            replay = OpenedReplay.of(saved.log, usage, player)
        except UserError as error:
            log.warning("Skipped %s. %s", saved.source, error)
            continue
        team = replay.teams[replay.side]
        numbers = [usage.dex.species[member.species].number for member in team.members]
        yield PastGame(
            dict(zip(numbers, team.members, strict=True)),
            [numbers[place] for place in team.entered],
            replay.gimmick(replay.side),
            replay.game.winner == replay.side,
            replay.date,
        )
