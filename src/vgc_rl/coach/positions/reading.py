"""Reads a position file. Whatever it does not understand is an error that names the line."""

import difflib
import re
from collections.abc import Collection
from typing import Any

from vgc_rl.agents.search.description import VOLATILE_TURNS
from vgc_rl.battle.tracker.field import HAZARDS
from vgc_rl.coach.positions.position import (
    FAINTED,
    IN_THE_BACK,
    NOT_SEEN,
    ON_FIELD,
    VOLATILES,
    WEATHERS,
    StatedPokemon,
    StatedPosition,
    StatedSide,
)
from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.files import unfenced
from vgc_rl.reporting.narration import STATS as BOOSTS
from vgc_rl.reporting.narration import STATUSES
from vgc_rl.showdown.dex import STATS, Dex

VERSION = 1
MAX_TURN = 999
MOST_TURNS_LEFT = 8
MOST_LAYERS = {"spikes": 3, "toxicspikes": 2}
YOU, FOE = ("you", "me", "mine"), ("foe", "opponent", "them", "theirs")

_ROOMS = ("trickroom", "gravity", "magicroom", "wonderroom")
_TERRAINS = tuple(f"{kind}terrain" for kind in ("electric", "grassy", "misty", "psychic"))
_CONDITIONS = ("tailwind", "reflect", "lightscreen", "auroraveil", "safeguard", "mist", *HAZARDS)
_WEATHER_IDS = {to_id(word): weather for weather, word in WEATHERS.items()}
_STATUS_IDS = {to_id(word): status for status, word in STATUSES.items()}
_STATUS_IDS |= {status: status for status in STATUSES} | {"paralyzed": "par", "burnt": "brn"}
_BOOST_IDS = {to_id(word): stat for stat, word in BOOSTS.items()} | {stat: stat for stat in BOOSTS}
_BOOST_IDS |= {"defence": "def", "specialattack": "spa", "specialdefense": "spd"}
_VOLATILE_IDS = {to_id(word): volatile for volatile, word in VOLATILES.items()}
_HEADING = re.compile(rf"(?im)^\W*(?:turn:? *\d+ *|(?:{'|'.join(YOU + FOE)}) *:.*)\r?$")
_COUNTED = re.compile(
    r"(?P<name>.*?)[ :(]*(?:(?P<count>\d{1,4})(?: turns?(?: left)?| layers?| times?)?\)?)?"
)
_BOOST = re.compile(r"(?P<stage>[+-]\d) *(?P<stat>\D+)|(?P<stat2>\D+?) *(?P<stage2>[+-]\d)")


def is_position(text: str) -> bool:
    return bool(_HEADING.search(text))


def read_position(dex: Dex, text: str, source: str) -> StatedPosition:
    reader = _Reader(dex)
    for number, line in enumerate(unfenced(text).split("\n"), start=1):
        plain = " ".join(line.partition("#")[0].replace("\N{MINUS SIGN}", "-").split())
        try:
            reader.read(number, plain.replace("\N{EN DASH}", "-"))
        except ValueError as error:
            raise UserError(f"{source}, line {number}: {error}") from error
    if reader.turn is None:
        raise UserError(f"{source} does not give the turn. Begin it with a line such as `Turn 3`.")
    if len(reader.sides) < 2:
        raise UserError(f"{source} needs a line `You:` and a line `Foe:`, each above its Pokémon.")
    sides = reader.sides[0], reader.sides[1]
    return StatedPosition(reader.turn, reader.open_sheets, reader.effects, sides)


class _Reader:
    def __init__(self, dex: Dex) -> None:
        self._dex, self.open_sheets = dex, False
        self.turn: int | None = None
        self.effects: dict[str, int] = {}
        self.sides: dict[int, StatedSide] = {}

    def read(self, number: int, line: str) -> None:
        label, _, rest = line.partition(":")
        items = [item.strip() for item in re.split("[,;]", rest) if item.strip(" .")]
        name, count = _counted(line)
        if not line:
            return
        if name == "turn" and self.turn is None:
            self.turn = _within(count, 1, MAX_TURN, "The turn")
        elif name == "version":
            _within(count, 1, VERSION, "For this vgc-rl, the version")
        elif name in ("opensheets", "closedsheets"):
            self.open_sheets = name == "opensheets"
        elif to_id(label) == "field":
            self._field(items)
        elif to_id(label) in YOU + FOE:
            if (side := int(to_id(label) in FOE)) in self.sides:
                raise ValueError("This side has been described already.")
            self.sides[side] = StatedSide(_timers(items, _CONDITIONS, "Tailwind 2"))
        elif not self.sides:
            raise ValueError(f"{line[:60]!r} is not understood. Pokémon go below `You:` or `Foe:`.")
        else:
            [*self.sides.values()][-1].pokemon.append(self._pokemon(number, label, items))

    def _field(self, items: list[str]) -> None:
        self.effects |= _timers(items, (*WEATHERS, *_TERRAINS, *_ROOMS), "Rain 3")
        for kind, effects in (("weather", WEATHERS), ("terrain", _TERRAINS)):
            if len(self.effects.keys() & effects) > 1:
                raise ValueError(f"There can be only one {kind}.")

    def _pokemon(self, number: int, label: str, items: list[str]) -> StatedPokemon:
        name, _, item = label.removeprefix(ON_FIELD).partition("@")
        if re.search(r"[,%]", name):
            raise ValueError("Give one Pokémon a line, as in `> Garchomp: 64%, burned`.")
        mon = StatedPokemon(number, {"species": name.strip(), "moves": []})
        mon.where = ON_FIELD if label.startswith(ON_FIELD) else mon.where
        mon.has_gimmick = bool(re.search(r"(?i)\bmega\b", name))
        for text in filter(None, [item.strip(), *items]):
            if not (_read_state(self._dex, mon, text) or _read_set(self._dex, mon, text)):
                raise ValueError(f"{text[:60]!r} is not understood.{self._suggestion(text)}")
        if mon.last_move:
            _read_set(self._dex, mon, mon.last_move)
        _require_possible(self._dex, mon)
        return mon

    def _suggestion(self, text: str) -> str:
        words = [*STATUSES.values(), *VOLATILES.values(), FAINTED, IN_THE_BACK, NOT_SEEN, "just in"]
        words += [*self._dex.names.values(), *(move.name for move in self._dex.moves.values())]
        close = difflib.get_close_matches(text[:60], words, 1, 0.75)
        return f" Did you mean {close[0]!r}?" if close else ""


def _read_state(dex: Dex, mon: StatedPokemon, text: str) -> bool:
    """Applies `text` to `mon` if it describes its current state. Returns whether it did."""
    name, count = _counted(text)
    if hp := re.fullmatch(r"(?i)(\d{1,4})(?: ?%|/([1-9]\d{0,3}))(?: HP)?", text):
        share = 100 * int(hp[1]) / int(hp[2] or 100)
        mon.hp = _within(
            max(1, round(share)) if share else 0, 1, 100, "Unless it is fainted, its HP in %"
        )
    elif (boost := _BOOST.fullmatch(text)) and (
        stat := _BOOST_IDS.get(to_id(boost["stat"] or boost["stat2"]))
    ):
        mon.boosts[stat] = _within(int(boost["stage"] or boost["stage2"]), -6, 6, "A stat's stage")
    elif name in _STATUS_IDS:
        if mon.status:
            raise ValueError("A Pokémon can have only one status.")
        mon.status, mon.status_turns = _STATUS_IDS[name], _within(count or 0, 0, 15, "The turns")
    elif volatile := _VOLATILE_IDS.get(name):
        longest = VOLATILE_TURNS.get(volatile, 0)
        mon.volatiles[volatile] = count and _within(count, 1, max(1, longest), "The turns left")
    elif name in ("perish", "perishcount"):
        mon.perish_count = _within(count, 1, 3, "A perish count")
    elif name == "hit":
        mon.times_hit = _within(count, 0, 99, "The number of hits")
    elif where := {to_id(each): each for each in (FAINTED, IN_THE_BACK, NOT_SEEN)}.get(name):
        if mon.where:
            raise ValueError(f"It cannot be both `{mon.where}` and `{where}`.")
        mon.where = where
    elif name == "justin":
        mon.is_just_in = True
    elif name == ("mega" if dex.is_champions else "terastallized"):
        mon.has_gimmick = True
    elif name.startswith("lastused") and (move := name.removeprefix("lastused")) in dex.moves:
        mon.last_move = move
    elif name.endswith("used") and (item := name.removesuffix("used")) in (*dex.items, "item"):
        mon.has_used_item = item == "item" or _read_set(dex, mon, item)
    else:
        return False
    return True


def _read_set(dex: Dex, mon: StatedPokemon, text: str) -> bool:
    """Adds `text` to `mon`'s set if it is part of one. Returns whether it did.

    Legality is checked later, when the team is validated.
    """
    name, given = to_id(text), dict[str, Any]()
    if spread := re.fullmatch(r"(?i)spread((?: ?/? ?\b\d{1,3}\b){6})", text):
        given["evs"] = dict(zip(STATS, map(int, re.findall(r"\d+", spread[1])), strict=True))
    elif name in dex.moves and not (name in dex.items and name in mon.set["moves"]):
        mon.set["moves"] = list(dict.fromkeys([*mon.set["moves"], name]))
    elif name == "noitem" or (name and name in dex.items):
        given["item"] = "" if name == "noitem" else name
    elif name in dex.abilities:
        given["ability"] = name
    elif name.removesuffix("nature") in dex.natures:
        given["nature"] = name.removesuffix("nature")
    elif name.startswith("tera") and " " in text and not dex.is_champions:
        given["teraType"] = text.rpartition(" ")[2]
    else:
        return False
    for key, value in given.items():
        if mon.set.setdefault(key, value) != value:
            raise ValueError(f"{text[:60]!r} contradicts what the line has already given.")
    return True


def _require_possible(dex: Dex, mon: StatedPokemon) -> None:
    if mon.where != ON_FIELD and (
        mon.boosts or mon.volatiles or mon.perish_count or mon.last_move or mon.is_just_in
    ):
        raise ValueError(f"Some of that holds only on the field. Put {ON_FIELD} before its name.")
    if not mon.was_seen and (mon.hp < 100 or mon.status or mon.has_gimmick or mon.has_used_item):
        raise ValueError(f"Nothing can have happened to a Pokémon that is {mon.where}.")
    if "encore" in mon.volatiles and not mon.last_move:
        raise ValueError("Say which move it must repeat, as in `last used Protect`.")
    is_two_turn_move = mon.last_move and "charge" in dex.moves[mon.last_move].flags
    if "twoturnmove" in mon.volatiles and not is_two_turn_move:
        raise ValueError("Say which move it is charging, as in `last used Solar Beam`.")
    if mon.is_just_in and mon.last_move:
        raise ValueError("A Pokémon that is just in has used no move.")


def _timers(items: list[str], allowed: Collection[str], example: str) -> dict[str, int]:
    timers = {}
    for text in items:
        name, count = _counted(text)
        effect = _WEATHER_IDS.get(name, name)
        if effect not in allowed:
            raise ValueError(f"{text[:60]!r} is not an effect of this kind, such as `{example}`.")
        if effect in HAZARDS:
            timers[effect] = _within(count or 1, 1, MOST_LAYERS.get(effect, 1), "The layers")
        else:
            subject = f"The turns left of {text[:60]!r}, this one included,"
            timers[effect] = _within(count, 1, MOST_TURNS_LEFT, subject)
    return timers


def _counted(text: str) -> tuple[str, int | None]:
    """Returns the id and the count, if any, from "Tailwind 2", "Tailwind (2)" or "Tailwind"."""
    match = _COUNTED.fullmatch(text[:200])
    assert match
    return to_id(match["name"]), int(match["count"]) if match["count"] else None


def _within(number: int | None, least: int, most: int, subject: str) -> int:
    if number is None or not least <= number <= most:
        raise ValueError(f"{subject} must be a number from {least} to {most}.")
    return number
