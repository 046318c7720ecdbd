"""What can be told from a log's text without following the battle."""

import itertools
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

_PROTOCOL = re.compile(r"(?m)^[ \t]*\|(?:player|tier)\|")
_TIER = re.compile(r"(?m)^[ \t]*\|tier\|")
_RESULT = re.compile(r"(?m)^([ \t]*(?:\|win\|.*|\|tie\|?[ \t\r]*))$")
_UNRATED_PLAYER = re.compile(r"(?m)^([ \t]*\|player\|p([12])\|[^|\r\n]+)(\|[^|\r\n]*)?\|?(?=\r?$)")
_RATING = re.compile(r"(?m)^\|player\|(p[12])\|[^|\n]*\|[^|\n]*\|([0-9]{1,5})\b")
_TIME = re.compile(r"(?m)^[ \t]*\|t:\|([0-9]{1,10})\b")
_EARLY_END = re.compile(r"(?m)^[ \t]*\|-message\|.* (forfeited|lost due to inactivity)\b")


def is_log(text: str) -> bool:
    return bool(_PROTOCOL.search(text))


def is_unfinished(text: str) -> bool:
    return is_log(text) and not _RESULT.search(text)


def early_end(log: str) -> str:
    """What the loser did, such as "forfeited". Empty if the game was played to its end."""
    return match[1] if (match := _EARLY_END.search(log)) else ""


def date_of(log: str) -> str:
    """The day on which it began, in UTC. Empty if the log has no time."""
    match = _TIME.search(log)
    return f"{datetime.fromtimestamp(int(match[1]), UTC):%Y-%m-%d}" if match else ""


def lower_rating(log: str) -> int:
    """Returns the lower of the two players' ratings, or 0 if either has none."""
    ratings = dict(_RATING.findall(log))
    return min(int(ratings.get(role, 0)) for role in ("p1", "p2"))


def with_ratings(log: str, ratings: Sequence[int]) -> str:
    """Adds `ratings` to the log's `player` lines that have none. A rating of 0 is unknown."""

    def rated(line: re.Match[str]) -> str:
        rating = ratings[int(line[2]) - 1]
        return f"{line[1]}{line[3] or '|'}|{rating}" if rating else line[0]

    return _UNRATED_PLAYER.sub(rated, log) if any(ratings) else log


def split_games(text: str) -> Iterator[str]:
    """Yields each game of a text in which several, finished or not, may be concatenated."""
    *finished, rest = _RESULT.split(text)
    parts = list(map("".join, zip(finished[::2], finished[1::2], strict=True)))
    for part in parts + [rest] * (not finished or "|start" in rest):
        games = [part[start:end] for start, end in itertools.pairwise([*_starts(part), None])]
        for game, following in itertools.zip_longest(games, games[1:]):
            if not (following and _is_continued_by(game, following)):
                yield game


def _starts(text: str) -> Iterator[int]:
    """Yields the offset at which each game starts: its `player` lines, before its `tier` line."""
    yield 0
    for earlier, tier in itertools.pairwise(match.start() for match in _TIER.finditer(text)):
        start = min(text.rfind(f"|player|{role}|", earlier, tier) for role in ("p1", "p2"))
        if start > 0:
            yield start


def _is_continued_by(game: str, other: str) -> bool:
    return game.partition("|tier|")[2].rpartition("|turn|")[0] in other
