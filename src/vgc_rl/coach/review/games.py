"""The games that a player gives to be reviewed."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from vgc_rl.coach.review.unreadable import explaining_faults
from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.replays.human.files import Skip, files_in, logs_in_file
from vgc_rl.replays.human.games import heading_of, read_game
from vgc_rl.showdown.dex import Dex

MAX_GAMES = 2000
LEAST_GAMES = 100
"""Minimum games for calibration. With fewer, the fit would be worse than the default."""

log = logging.getLogger(__name__)


class SavedGame(NamedTuple):
    log: str
    source: str
    """The game's file, and its number there if the file holds several."""


def games_in(path: Path, first: int | None = None) -> list[SavedGame]:
    """Returns the distinct games in a file or folder, stopping after `first` games if given."""
    sources, skipped = dict[str, str](), Counter[str]()
    for file in files_in([path]):
        for number, found in enumerate(logs_in_file(file), start=1):
            if isinstance(found, Skip):
                skipped[found.reason] += 1
            else:
                sources.setdefault(found, f"{file}, game {number}" if number > 1 else str(file))
            if len(sources) == first:
                return [SavedGame(*each) for each in sources.items()]
            if len(sources) > MAX_GAMES:
                raise UserError(f"{path} holds more than the limit of {MAX_GAMES:,} games.")
    if not sources:
        raise UserError(f"{path} holds no game: {', '.join(skipped) or 'it is empty'}.")
    for reason, count in skipped.items():
        log.warning("Skipped %d in %s: %s.", count, path, reason)
    return [SavedGame(*each) for each in sources.items()]


def only_game_in(path: Path) -> SavedGame:
    game, *more = games_in(path)
    if more:
        raise UserError(f"{path} holds {len(more) + 1} games. Give one.")
    return game


@dataclass
class Batch:
    path: Path
    games: dict[str, SavedGame]
    """The games by id, so that a game that was saved twice counts once."""
    unusable: int

    @classmethod
    def of(cls, dex: Dex, path: Path, saved: list[SavedGame]) -> Self:
        games, unusable = dict[str, SavedGame](), 0
        for each in saved:
            try:
                with explaining_faults(each.log, dex):
                    games.setdefault(read_game(dex, each.log).id, each)
            except UserError as error:
                if len(saved) == 1:
                    raise UserError(f"This game cannot be reviewed. {error}") from error
                log.warning("Skipped %s. %s", each.source, error)
                unusable += 1
        if not games:
            raise UserError(f"None of the {unusable} games can be reviewed.")
        if repeats := len(saved) - len(games) - unusable:
            log.info("Left out %d duplicate game(s).", repeats)
        return cls(path, games, unusable)


def regular_player(games: list[SavedGame]) -> str:
    counts = Counter(to_id(name) for game in games for name in heading_of(game.log)[1] if name)
    (name, count), *others = counts.most_common(2) or [("", 0)]
    if 2 * count <= len(games) or (others and others[0][1] == count):
        raise UserError("Whose games are these? Give --side NAME, or --side p1.")
    return name
