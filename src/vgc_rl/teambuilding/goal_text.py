"""Reads a goal as a player would type it, such as "survive +1 Garchomp's Earthquake in sand"."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import STATS, Dex
from vgc_rl.teambuilding.calculator import (
    EFFECTS,
    TERRAINS,
    WEATHERS,
    Calculator,
    Combatant,
    Field,
    has_own_stats,
)
from vgc_rl.teambuilding.goals import Aim, Goal
from vgc_rl.teambuilding.point_rules import PointRules
from vgc_rl.teams.files import typical_set
from vgc_rl.teams.packed import PackedSet, unpack
from vgc_rl.teams.spreads import stat_named
from vgc_rl.teams.usage import Usage

MAX_CHARACTERS = 300
LONGEST_NAME = 4
"""In words."""
EXAMPLES = (
    '"survive Garchomp\'s Earthquake", "outspeed Choice Scarf Basculegion in my Tailwind" or '
    '"knock out Kingambit with Close Combat"'
)

_TOKEN = re.compile(r"(?<!\w)[+-]\d\b|\d+(?:\.\d+)?%|\d+[+-](?!\w)|[^\W_]+(?:'[^\W_]+)?|[♀♂]")
_AIMS = {
    Aim.SURVIVE: "survive survives live lives tank",
    Aim.KNOCK_OUT: "knockout knocksout ko kos ohko ohkos kill",
    Aim.OUTSPEED: "outspeed outspeeds outrun fasterthan",
    Aim.UNDERSPEED: "underspeed underspeeds slowerthan",
}
_FILLERS = "a an the with from by in under at and of time using holding through be always nature"
_SCREENS = ("reflect", "lightscreen", "auroraveil")
_TYPES = (
    "Normal Fire Water Electric Grass Ice Fighting Poison Ground Flying Psychic Bug Rock Ghost "
    "Dragon Dark Steel Fairy Stellar"
)


class _Phrase(NamedTuple):
    kind: str
    value: Any
    text: str = ""


def read_goal(calculator: Calculator, usage: Usage, mine: PackedSet, text: str) -> Goal:
    """What the goal leaves out of the foe's set is the commonest in the usage statistics."""
    try:
        if len(text) > MAX_CHARACTERS:
            raise ValueError(f"It is over {MAX_CHARACTERS} characters long.")
        return _Reading(calculator, usage, mine, text).goal()
    except (ValueError, UserError) as error:
        raise UserError(f'The goal "{text[:MAX_CHARACTERS]}" cannot be used. {error}') from error


class _Reading:
    def __init__(self, calculator: Calculator, usage: Usage, mine: PackedSet, text: str) -> None:
        self._calculator, self._usage, self._mine, self._text = calculator, usage, mine, text
        self._dex = calculator.dex
        self._ours: defaultdict[str, list[Any]] = defaultdict(list)
        self._said: defaultdict[str, list[Any]] = defaultdict(list)
        """By kind, all that is not about our own Pokémon."""
        owner = ""
        for phrase in _phrases(calculator, text):
            if phrase.kind == "owner":
                owner = phrase.value
            elif phrase.kind != "filler":
                self._file(phrase, owner)
                owner = ""

    def _file(self, phrase: _Phrase, owner: str) -> None:
        kind, value, text = phrase
        is_for_either = kind in ("stage", "tera") or value == "tailwind"
        if is_for_either and not owner and self._said["species"]:
            raise ValueError(f'Say whose {text} it is: write "my {text}" or "its {text}".')
        if owner == "my" and kind in ("item", "ability", "nature", "points"):
            raise ValueError(f"Your own set comes from its file, so leave out {text}.")
        (self._ours if owner == "my" and is_for_either else self._said)[kind].append(value)

    def _one(self, kind: str, default: Any = None) -> Any:
        if len(set(self._said[kind])) > 1:
            raise ValueError(f"It names more than one {kind}.")
        return next(iter(self._said[kind]), default)

    def goal(self) -> Goal:
        aim, move = self._one("aim"), self._one("move", "")
        if not aim or not self._said["species"]:
            raise ValueError(f"Say what to do, and against whom, as in {EXAMPLES}.")
        flags = self._said["flag"]
        foe = self._foe(move if aim is Aim.SURVIVE else "")
        if not has_own_stats(foe):
            raise ValueError("A Pokémon with Imposter has the stats of the one that it copies.")
        usual = self._calculator.usual_field(self._mine, foe)
        weather, terrain = self._one("weather", usual.weather), self._one("terrain", usual.terrain)
        field = Field(weather, terrain, "critical" in flags, "alone" in flags)
        goal = Goal(self._text, aim, Combatant(self._mine), Combatant(foe), move, field)
        self._require_move(goal)
        return replace(
            goal,
            mine=self._combatant(goal, goal.mine, self._ours, attacks=aim is Aim.KNOCK_OUT),
            foe=self._combatant(goal, goal.foe, self._said, attacks=aim is Aim.SURVIVE),
            chance=self._one("chance", 1.0),
        )

    def _require_move(self, goal: Goal) -> None:
        if goal.is_about_speed:
            if goal.move or self._said["chance"] or self._said["flag"]:
                raise ValueError("A goal about Speed takes no move, chance or kind of hit.")
        elif not goal.move:
            raise ValueError(f"Name the move, as in {EXAMPLES}.")
        elif not self._calculator.is_calculable(goal.move):
            raise ValueError(f"{self._dex.moves[goal.move].name} has no damage to calculate.")
        elif goal.aim is Aim.KNOCK_OUT and goal.move not in self._mine.moves:
            raise ValueError(f"Your set does not have {self._dex.moves[goal.move].name}.")

    def _foe(self, move: str) -> PackedSet:
        dex, points = self._dex, dict(self._said["points"])
        written = {"species": self._one("species"), "moves": [move] * bool(move)}
        for kind in ("item", "nature"):
            written |= {kind: self._one(kind)} if self._said[kind] else {}
        [foe] = unpack(typical_set(self._calculator.showdown, self._usage, written))
        if ability := self._one("ability"):
            if ability not in dex.species[foe.species].abilities:
                raise ValueError(f"{dex.species[foe.species].name} cannot have that ability.")
            foe = foe._replace(ability=ability)
        most = PointRules.of(dex).most
        for stat, (amount, sign) in points.items():
            if amount is not None and amount > most:
                raise ValueError(f"A stat can have at most {most} {PointRules.of(dex).unit}.")
            foe = foe.with_points(stat, most if amount is None else amount)
            if stat != "hp" and "nature" not in written:
                foe = foe._replace(nature=_nature_with(dex, foe.nature, stat, sign))
        return foe

    def _combatant(
        self, goal: Goal, plain: Combatant, said: dict[str, list[Any]], attacks: bool
    ) -> Combatant:
        """Helping Hand and fallen teammates are the attacker's, and a screen the defender's."""
        effects = [each for each in said["effect"] if each == "tailwind"]
        wanted = ("helpinghand",) if attacks else _SCREENS
        effects += [each for each in self._said["effect"] if each in wanted]
        usual = self._stat_in_use(goal, attacks)
        stages = {stat or usual: stage for stage, stat in said["stage"]}
        member = plain.member
        for tera_type in said["tera"]:
            if self._dex.is_champions:
                raise ValueError("This format has no Terastallization.")
            member = member.with_tera_type(tera_type) if tera_type else member
        if member != plain.member and said is self._ours:
            raise ValueError("Your own Tera type comes from the set's file.")
        fainted = self._one("fainted", 0) * attacks
        return Combatant(member, stages, tuple(effects), fainted, bool(said["tera"]))

    def _stat_in_use(self, goal: Goal, attacks: bool) -> str:
        if goal.is_about_speed:
            return "spe"
        move = self._dex.moves[goal.move]
        return move.attack_stat if attacks else move.defence_stat


def _nature_with(dex: Dex, nature: str, stat: str, sign: str) -> str:
    """As in a damage calculator, "32+ Atk" has a raising nature, and "32 Atk" has none."""
    raised, lowered = dex.natures.get(nature) or ("", "")
    if sign == ("+" if stat == raised else "-" if stat == lowered else ""):
        return nature
    spare = next(each for each in (lowered, "spa", "atk", "def") if each not in ("", stat))
    wanted = {"+": [stat, spare], "-": [spare, stat]}.get(sign)
    return next((name for name, stats in dex.natures.items() if stats == wanted), "serious")


def _phrases(calculator: Calculator, text: str) -> Iterator[_Phrase]:
    """At each word, the longest phrase that has a meaning."""
    dex, plain = calculator.dex, text.replace("\u2019", "'").replace("\u2212", "-")
    words = [word.removesuffix("'s") for word in _TOKEN.findall(plain)]
    spans = {
        " ".join(words[start : start + size])
        for start in range(len(words))
        for size in range(1, LONGEST_NAME + 1)
    }
    species = set(calculator.showdown.call("speciesAmong", format=dex.format, texts=sorted(spans)))
    vocabulary = _vocabulary(dex)
    while words:
        for size in range(min(LONGEST_NAME, len(words)), 0, -1):
            span = " ".join(words[:size])
            found = _numbered(words[:size]) or _word(vocabulary, span)
            if not found and span in species and not _has_loose_end(vocabulary, words[:size]):
                found = _Phrase("species", span)
            if found:
                yield found._replace(text=span)
                del words[:size]
                break
        else:
            raise ValueError(f'"{words[0]}" is not understood. Goals look like {EXAMPLES}.')


def _word(vocabulary: dict[str, _Phrase], span: str) -> _Phrase | None:
    """Names with a possessive in them, such as King's Rock, have lost its "s"."""
    first, _, rest = span.partition(" ")
    if not span.isascii() or re.search(r"[+%-]", span):
        return None
    return vocabulary.get(to_id(span)) or vocabulary.get(to_id(f"{first}s{rest}") if rest else "")


def _has_loose_end(vocabulary: dict[str, _Phrase], words: list[str]) -> bool:
    """In a species' name, Showdown passes over signs and over words such as "of"."""
    ends = (vocabulary.get(to_id(word)) for word in (words[0], words[-1]))
    return any(end and end.kind == "filler" for end in ends) or bool(re.search(r"\d", words[0]))


def _numbered(words: list[str]) -> _Phrase | None:
    """Such as "+1", "-1 Atk", "32+ Spe", "max HP", "75%" and "2 fainted"."""
    first, rest = words[0].lower(), " ".join(words[1:])
    stat = stat_named(rest) if rest else None
    if re.fullmatch(r"[+-][0-6]", first) and (not rest or stat in STATS[1:]):
        return _Phrase("stage", (int(first), stat))
    if stat and (match := re.fullmatch(r"(\d{1,3})([+-]?)", first)):
        return _Phrase("points", (stat, (int(match[1]), match[2])))
    if stat and first == "max":
        return _Phrase("points", (stat, (None, "+")))
    if first.endswith("%") and not rest and 0 < float(first[:-1]) <= 100:
        return _Phrase("chance", float(first[:-1]) / 100)
    if first in ("0", "1", "2", "3") and rest.lower() in ("fainted", "fallen"):
        return _Phrase("fainted", int(first))
    return None


@functools.cache
def _vocabulary(dex: Dex) -> dict[str, _Phrase]:
    """By ids. Of two meanings, the later one here holds."""
    kinds: dict[str, dict[str, Any]] = {
        "ability": {name: name for name in dex.abilities},
        "move": {name: name for name in dex.moves},
        "item": {name: name for name in dex.items if name}
        | {"noitem": "", "scarf": "choicescarf", "specs": "choicespecs", "band": "choiceband"},
        "nature": {name: name for name in dex.natures},
        "weather": {word: name for name, short in WEATHERS.items() for word in (name, short)}
        | {"noweather": ""},
        "terrain": {name: name for name in TERRAINS} | {"noterrain": ""},
        "effect": {name: name for name in EFFECTS},
        "tera": {"tera": ""} | {to_id(f"tera{name}"): name for name in _TYPES.split()},
        "flag": dict.fromkeys(("crit", "critical", "criticalhit"), "critical")
        | {"singletarget": "alone"},
        "aim": {word: aim for aim, words in _AIMS.items() for word in words.split()},
        "owner": {"my": "my", "our": "my", "its": "its", "their": "its"},
        "filler": dict.fromkeys(_FILLERS.split()),
    }
    return {
        word: _Phrase(kind, value) for kind, words in kinds.items() for word, value in words.items()
    }
