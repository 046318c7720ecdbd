"""A log cut down to the battle itself, as a spectator saw it: no names, nicknames or chat."""

import hashlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from vgc_rl.config import to_id
from vgc_rl.config.format_names import rules_of
from vgc_rl.showdown.dex import Dex

ROLES = ("p1", "p2")
ANOTHER_FORMAT = "in another format"

_ENTRANCES = ("switch", "drag", "replace")
_KEPT = frozenset(
    "poke teampreview showteam start turn upkeep move cant faint swap detailschange".split()
).union(_ENTRANCES)
_PROSE = ("-message", "-hint")
_IDENTIFYING = ("|poke|", "|switch|", "|move|", "|faint|", "|turn|")
_IDENT = re.compile(r"(?P<tag>\[\w+\] ?)?(?P<role>p[12])(?P<slot>[ab]?): (?P<name>.*)")
_EXACT_HP = re.compile(r"(\d{1,4})/(?!100(?!\d))([1-9]\d{0,3})")
_NAMING_TAGS = ("[wisher]", "[of]")


class UnusableGameError(Exception):
    """A game cannot be used. The message is the reason, by which skipped games are counted."""


@dataclass(frozen=True)
class Game:
    id: str
    """A hash of the battle, the same from any kind of file and from either player's view."""
    ratings: list[int | None]
    winner: int | None
    """The winning side. None for a tie or an unfinished game."""
    lines: list[str]


def read_game(
    dex: Dex, log: str, min_rating: int | None = None, may_be_unfinished: bool = False
) -> Game:
    """An unfinished game is kept up to the start of its last turn, and has no winner."""
    players, ratings = ["", ""], list[int | None]([None, None])
    tier, result, lines = "", None, []
    names: dict[tuple[str, str], str] = {}
    for kind, *args in _public_lines(log):
        if kind == "player" and len(args) > 1 and args[0] in ROLES and args[1]:
            side = ROLES.index(args[0])
            players[side] = to_id(args[1])
            if len(args) > 3 and re.fullmatch("[0-9]{1,5}", args[3]):
                ratings[side] = int(args[3])
        elif kind in ("n", "N", "name") and len(args) > 1 and args[1] in players:
            players[players.index(args[1])] = to_id(args[0].partition("@!")[0])
        elif kind == "tier":
            tier = "".join(args)
        elif kind in ("win", "tie"):
            result = args[:1] if kind == "win" else []
            break
        elif kind in _KEPT or (kind.startswith("-") and kind not in _PROSE):
            lines.append(_anonymous(dex, kind, args, names))

    if tier and rules_of(tier) != rules_of(dex.format):
        raise UnusableGameError(ANOTHER_FORMAT)
    if not tier or not any(line.startswith("|poke|") for line in lines):
        raise UnusableGameError("with no beginning")
    if result is None and not may_be_unfinished:
        raise UnusableGameError("with no result")
    while result is None and lines and not lines[-1].startswith("|turn|"):
        lines.pop()
    if result and to_id(result[0]) not in players:
        raise UnusableGameError("won by neither player")
    if min_rating and min(rating or 0 for rating in ratings) < min_rating:
        raise UnusableGameError("rated too low" if all(ratings) else "not rated")
    winner = players.index(to_id(result[0])) if result else None
    events = ("|".join(line.split("|")[:4]) for line in lines if line.startswith(_IDENTIFYING))
    digest = hashlib.sha256(f"{winner}{''.join(events)}".encode(errors="replace")).hexdigest()
    return Game(digest[:16], ratings, winner, lines)


def heading_of(log: str) -> tuple[str, list[str]]:
    """Returns the format's name and the players' names by side. All are untrusted text."""
    tier, players = "", ["", ""]
    for kind, *args in _public_lines(log):
        if kind == "player" and len(args) > 1 and args[0] in ROLES:
            side = ROLES.index(args[0])
            players[side] = players[side] or args[1]
        elif kind == "tier":
            tier = "".join(args)
    return tier, players


def _public_lines(log: str) -> Iterator[list[str]]:
    # Not `splitlines`, which also breaks at characters that chat may hold.
    lines = iter(log.split("\n"))
    for line in lines:
        before, *parts = line.strip().split("|")
        if parts and parts[0] == "split":
            next(lines, None)  # One player's secret; the public line follows.
        elif parts and not before:
            yield parts


def _anonymous(dex: Dex, kind: str, args: list[str], names: dict[tuple[str, str], str]) -> str:
    """Returns the line anonymised. `names` maps nicknames to species, and gains new ones."""
    if kind == "showteam":
        return "|".join(["", kind, *args])
    if kind in _ENTRANCES and len(args) > 1 and (ident := _IDENT.fullmatch(args[0])):
        species = args[1].partition(",")[0]
        names.setdefault((ident["role"], ident["name"]), species)
    fields = []
    for field in args:
        if ident := _IDENT.fullmatch(field):
            role = ident["role"]
            name = role if kind.startswith("-side") else names.get((role, ident["name"]), role)
            fields.append(f"{ident['tag'] or ''}{role}{ident['slot']}: {name}")
        elif hp := _EXACT_HP.match(field):
            fields.append(f"{_percent(dex, int(hp[1]), int(hp[2]))}/100{field[hp.end() :]}")
        elif not field.startswith(_NAMING_TAGS):
            fields.append(field)
    return "|".join(["", kind, *fields])


def _percent(dex: Dex, hp: int, most: int) -> int:
    """Converts the exact HP in a player's own log to the percentage that the foe saw."""
    if dex.is_champions:
        return max(1, 100 * hp // most)
    return 100 if hp == most else min(99, math.ceil(100 * hp / most))
