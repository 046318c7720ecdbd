"""Reads a goal as a player would type it, such as "survive +1 Garchomp's Earthquake in sand"."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import Dex
from vgc_rl.teambuilding.calculator import SCREENS, Calculator, Combatant, Field, require_own_stats
from vgc_rl.teambuilding.goal_words import Phrase, phrases_in
from vgc_rl.teambuilding.goals import Aim, Goal
from vgc_rl.teambuilding.point_rules import PointRules
from vgc_rl.teambuilding.typical_sets import typical_foe
from vgc_rl.teams.packed import PackedSet
from vgc_rl.teams.usage import Usage

MAX_CHARACTERS = 300
EXAMPLES = (
    '"survive Garchomp\'s Earthquake", "outspeed Choice Scarf Basculegion in my Tailwind" or '
    '"knock out Kingambit with Close Combat"'
)
MINE, FOES = "my", "its"

_OF_THE_SET = ("item", "ability", "nature", "points")
_OF_A_POKEMON = (*_OF_THE_SET, "stage", "tera", "status", "effect", "fainted")
_WRITTEN_AS = {"behemothblade": "ironhead", "behemothbash": "ironhead"}
"""Maps a move's name in battle to the move that its user's set lists."""


def read_goals(
    calculator: Calculator, usage: Usage, mine: PackedSet, texts: Sequence[str]
) -> list[Goal]:
    """Parses the goals. Unstated parts of a foe's set are the commonest in the usage statistics."""
    goals, problems = [], []
    for text in texts:
        try:
            if len(text) > MAX_CHARACTERS:
                raise UserError(f"It is over {MAX_CHARACTERS} characters long.")
            goals.append(_Reading(calculator, usage, mine, text).goal())
        except UserError as error:
            problems.append(f'The goal "{text[:MAX_CHARACTERS]}" cannot be used. {error}')
    if problems:
        raise UserError("\n".join(problems))
    return goals


class _Reading:
    def __init__(self, calculator: Calculator, usage: Usage, mine: PackedSet, text: str) -> None:
        self._calculator, self._usage, self._mine, self._text = calculator, usage, mine, text
        self._dex = calculator.dex
        self._said: defaultdict[tuple[str, str], list[Any]] = defaultdict(list)
        """Phrase values by (kind, owner). Every phrase is also listed under the empty owner."""
        try:
            found = [*phrases_in(calculator.showdown, self._dex, text)]
        except LookupError as error:
            word = error.args[0]
            raise UserError(f'"{word}" is not understood. Goals look like {EXAMPLES}.') from error
        for phrase in found:
            self._said[phrase.kind, ""].append(phrase.value)
        is_2hko = any(phrase.text.lower() == "2hko" for phrase in found)
        self._aim = self._one("aim", Aim.KNOCK_OUT if is_2hko else None)
        if not (self._aim and self._one("species")):
            raise UserError(f"Say what to do, and against whom, as in {EXAMPLES}.")
        self._attacker, self._defender = (FOES, MINE) if self._aim is Aim.SURVIVE else (MINE, FOES)
        self._share_out([phrase for phrase in found if phrase.kind != "filler"])

    def _one(self, kind: str, default: Any = None, owner: str = "") -> Any:
        if len(set(said := self._said[kind, owner])) > 1:
            raise UserError(f"It names more than one {kind}.")
        return next(iter(said), default)

    def _share_out(self, phrases: list[Phrase]) -> None:
        """Decide which Pokémon each phrase is about."""
        nothing, is_after_name = [Phrase("", None)], False
        for before, phrase, after in zip(
            nothing + phrases, phrases, phrases[1:] + nothing, strict=False
        ):
            is_after_name |= phrase.kind == "species"
            if phrase[:2] == ("ability", "intimidate") and is_after_name:
                phrase = phrase._replace(kind="effect")
                before = nothing[0]  # Even "my Intimidate" applies to the attacker.
            if phrase.kind in _OF_A_POKEMON:
                is_stated = before.kind == "owner"
                owner = before.value if is_stated else self._owner_of(phrase, after, is_after_name)
                if owner == MINE and phrase.kind in _OF_THE_SET and not self._is_mine(phrase):
                    raise UserError(
                        f"Your own set comes from its file, so leave out {phrase.text}."
                    )
                self._said[phrase.kind, owner].append(phrase.value)

    def _is_mine(self, phrase: Phrase) -> bool:
        return phrase[:2] in (("item", self._mine.item), ("ability", self._mine.ability))

    def _owner_of(self, phrase: Phrase, after: Phrase, is_after_name: bool) -> str:
        kind, value, text = phrase
        if kind == "fainted" or value == "helpinghand":
            return self._attacker
        if value in SCREENS:
            return self._defender
        if not is_after_name or kind in ("nature", "points"):
            return FOES
        if value == "intimidate" or after.kind == "move":
            return self._attacker
        if self._is_mine(phrase):
            return MINE
        raise UserError(f'Say whose {text} it is: write "my {text}" or "its {text}".')

    def goal(self) -> Goal:
        calculator, flags, move = self._calculator, self._said["flag", ""], self._move()
        foe = self._foe(move if self._aim is Aim.SURVIVE else "")
        usual = calculator.usual_field(self._mine, foe)
        weather, terrain = self._one("weather", usual.weather), self._one("terrain", usual.terrain)
        field = Field(weather, terrain, "critical" in flags, "alone" in flags, "twice" in flags)
        pair = self._combatant(self._mine, MINE, move), self._combatant(foe, FOES, move)
        return Goal(self._text, self._aim, *pair, move, field, self._one("chance", 1.0))

    def _move(self) -> str:
        named = self._one("move", "")
        move: str = _WRITTEN_AS.get(named, named)
        if move == "trickroom":
            raise UserError('To move first under Trick Room, write "underspeed" and the foe alone.')
        if self._aim in (Aim.OUTSPEED, Aim.UNDERSPEED):
            kinds_of_hit = {"critical", "alone", "twice"} & set(self._said["flag", ""])
            if move or kinds_of_hit or self._one("chance"):
                raise UserError("A goal about Speed takes no move, chance or kind of hit.")
        elif not move:
            raise UserError(f"Name the move, as in {EXAMPLES}.")
        elif not self._calculator.is_calculable(move):
            raise UserError(f"{self._dex.moves[move].name} has no damage to calculate.")
        elif self._aim is Aim.KNOCK_OUT and move not in self._mine.moves:
            raise UserError(f"Your set does not have {self._dex.moves[named].name}.")
        return move

    def _foe(self, move: str) -> PackedSet:
        dex, flags = self._dex, self._said["flag", ""]
        written = {"species": self._one("species"), "moves": [move] * bool(move)}
        for kind in ("item", "nature"):
            written |= {kind: self._one(kind, owner=FOES)} if self._said[kind, FOES] else {}
        foe = typical_foe(self._calculator, self._usage, written)
        if ability := self._one("ability", owner=FOES):
            if ability not in dex.species[foe.species].abilities:
                raise UserError(f"{dex.species[foe.species].name} cannot have that ability.")
            foe = foe._replace(ability=ability)
        require_own_stats(foe)
        rules, points = PointRules.of(dex), dict(self._said["points", FOES])
        points |= {"spe": (0, "-")} if "slowest" in flags else {}
        for stat, (amount, sign) in points.items():
            if amount is not None and amount > rules.most:
                raise UserError(f"A stat can have at most {rules.most} {rules.unit}.")
            foe = foe.with_points(stat, rules.most if amount is None else amount)
            if stat != "hp" and "nature" not in written:
                foe = foe._replace(nature=_nature_with(dex, foe.nature, stat, sign))
        if "no IVs" in flags and dex.is_champions:
            raise UserError("This format has no IVs.")
        if dex.is_champions or not ("spe" in points or "no IVs" in flags):
            return foe
        is_slowest = "no IVs" in flags or (dex.natures[foe.nature][1], foe.points[-1]) == ("spe", 0)
        return foe.with_speed_iv(0 if is_slowest else 31)

    def _combatant(self, member: PackedSet, owner: str, move: str) -> Combatant:
        for tera_type in self._said["tera", owner]:
            if self._dex.is_champions:
                raise UserError("This format has no Terastallization.")
            if owner == MINE and tera_type not in ("", member.tera_type):
                raise UserError("Your own Tera type comes from the set's file.")
            member = member.with_tera_type(tera_type or member.tera_type)
        effects = self._said["effect", owner] + ["unburden"] * (
            "unburden" in self._said["ability", owner]
        )
        fainted, is_tera = self._one("fainted", 0, owner), bool(self._said["tera", owner])
        usual = self._calculator.settled(Combatant(member, {}, tuple(effects), fainted, is_tera))
        stat = self._stat_in_use(move, owner)
        stages = {named or stat: stage for stage, named in self._said["stage", owner]}
        status = self._one("status", usual.status, owner)
        return replace(usual, stages={**usual.stages, **stages}, status=status)

    def _stat_in_use(self, move: str, owner: str) -> str:
        if not move:
            return "spe"
        data = self._dex.moves[move]
        return data.attack_stat if owner == self._attacker else data.defence_stat


def _nature_with(dex: Dex, nature: str, stat: str, sign: str) -> str:
    """Returns a nature that affects `stat` as `sign` says, keeping `nature` if it already does.

    As in a damage calculator, "32+ Atk" has a nature that raises Attack, and "32 Atk" does not.
    """
    raised, lowered = dex.natures.get(nature) or ("", "")
    if sign == ("+" if stat == raised else "-" if stat == lowered else ""):
        return nature
    others = itertools.chain([lowered if sign == "+" else raised], ("spa", "atk", "def"))
    spare = next(each for each in others if each not in ("", stat))
    wanted = {"+": [stat, spare], "-": [spare, stat]}.get(sign)
    return next((name for name, stats in dex.natures.items() if stats == wanted), "serious")
