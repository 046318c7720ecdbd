"""Summarises one turn from its protocol lines: move order, damage, knock-outs and luck."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from vgc_rl.battle.tracker.line import Line, effect_id
from vgc_rl.reporting.narration import STATS, STATUSES
from vgc_rl.showdown.dex import Dex, Move
from vgc_rl.showdown.protocol import share_of

_STOPS = {
    "flinch": ("{} flinched", "{} did not flinch"),
    "par": ("{} was fully paralysed", "{} moved despite its paralysis"),
    "frz": ("{} stayed frozen", "{} thawed"),
    "slp": ("{} stayed asleep", "{} woke up"),
}
_BY_CHANCE = ("effectspore", "flamebody", "poisonpoint", "poisontouch", "static", "toxicchain")
_ENDS_A_MOVE = ("switch", "drag", "cant", "-mega")


class Misfortune(NamedTuple):
    """A chance event that went against a Pokémon. Both texts have `{}` for the Pokémon's name."""

    place: str
    """The Pokémon's slot, such as "p1a"."""
    happened: str
    averted: str


class KnockOut(NamedTuple):
    attacker: str
    """The attacker's name, or empty if no attack caused the knock-out."""
    is_before_moving: bool


@dataclass
class Course:
    """What happened in one turn. Pokémon are named as in the protocol, such as "p1a: Garchomp"."""

    order: list[str] = field(default_factory=list)
    """The slots of the Pokémon that moved or switched in, in order."""
    entrants: list[str] = field(default_factory=list)
    """The species that switched in."""
    hp: dict[str, float] = field(default_factory=dict)
    """Final HP fraction by slot, for the Pokémon whose HP was shown."""
    knock_outs: dict[str, KnockOut] = field(default_factory=dict)
    effects: set[tuple[str, str]] = field(default_factory=set)
    """The effects that began, as (affected Pokémon, text with `{}` for its name).

    A side or field condition is paired with the side that did not set it, and its `{}` stands for
    the side that did.
    """
    misfortunes: dict[Misfortune, str] = field(default_factory=dict)
    """The Pokémon that each misfortune happened to."""
    names: dict[str, str] = field(default_factory=dict)
    """The name of the Pokémon in each slot."""

    @classmethod
    def of(cls, dex: Dex, lines: Iterable[str]) -> Self:
        """Reads `lines` up to the end of the first turn."""
        course, user, move = cls(), "", None
        sure_stops = set[tuple[str, ...]]()  # Who cannot move this turn, and why.
        for line in (Line(text.split("|")) for text in lines if text.startswith("|")):
            if line.kind in ("upkeep", "turn"):
                break
            if line.kind == "move":
                user, move = line.args[0], dex.moves.get(effect_id(line.args[1]))
                if move and move.volatile == "flinch" and move.effect_chance >= 1:
                    sure_stops.add((*line.args[2:3], "flinch"))
            elif line.kind == "-status" and line.args[1] == "slp":
                sure_stops.add((line.args[0], "slp"))
            if line.args:
                course._read(line, user, move)
                is_sure = line.kind == "cant" and tuple(line.args[:2]) in sure_stops
                if not is_sure and (words := _misfortune(line, user, move)):
                    course.misfortunes[Misfortune(line.args[0][:3], *words)] = line.args[0]
            if line.kind in _ENDS_A_MOVE:
                move = None
        return course

    def precedences(self) -> set[tuple[str, str]]:
        """Returns each pair of places in which the first is known to act before the second."""
        known = set(itertools.combinations(dict.fromkeys(self.order), 2))
        return known | {
            (each.attacker[:3], victim[:3])
            for victim, each in self.knock_outs.items()
            if each.attacker and each.is_before_moving
        }

    def _read(self, line: Line, user: str, move: Move | None) -> None:
        who, detail = line.args[0], "".join(line.args[1:2])
        place = who[:3]
        self.names[place] = who
        if line.kind in ("move", "switch", "drag"):
            self.order.append(place)
            self.entrants += [detail.partition(",")[0]] * (line.kind != "move")
        elif line.kind in ("-damage", "-heal", "-sethp"):
            self.hp[place] = share_of(detail)
            if not self.hp[place]:
                attacker = user if move and not line.source and user != who else ""
                self.knock_outs[who] = KnockOut(attacker, place not in self.order)
        elif line.kind == "faint":  # It may faint with no damage line, as from its own move.
            self.hp[place] = 0.0
            self.knock_outs.setdefault(who, KnockOut("", place not in self.order))
        elif effect := _effect(line, user):
            self.effects.add(effect)


def _effect(line: Line, user: str) -> tuple[str, str] | None:
    who, detail = line.args[0], "".join(line.args[1:2])
    other_side = "p2" if user.startswith("p1") else "p1"
    if line.kind == "-status" and detail in STATUSES:
        return who, f"{{}} is {_inflicted(detail)}"
    if line.kind == "cant" and detail == "flinch":
        return who, "{} flinches"
    if line.kind == "-activate" and effect_id(detail) in ("protect", "wideguard", "quickguard"):
        return user, "an attack by {} is blocked"
    if line.kind == "-sidestart" and who[:2] == user[:2]:
        return other_side, f"{detail.rpartition(': ')[2]} goes up for {{}}"
    if line.kind == "-fieldstart" and effect_id(who) == "trickroom":
        return other_side, "Trick Room goes up for {}"
    return None


def _misfortune(line: Line, user: str, move: Move | None) -> tuple[str, str] | None:
    who, detail = line.args[0], "".join(line.args[1:2])
    is_chancy = bool(move and move.has_secondary and not line.source and who != user)
    is_sure = bool(move and move.effect_chance >= 1)
    if line.kind == "-miss":
        return "{} missed", "{} did not miss"
    if line.kind == "-crit" and not (move and move.always_crits):
        return "a critical hit on {}", "no critical hit on {}"
    if line.kind == "cant" and detail in _STOPS:
        return _STOPS[detail]
    if line.kind == "-damage" and line.source == "confusion":
        return "{} hurt itself in confusion", "{} moved despite its confusion"
    if line.kind == "-fail" and move and move.protects:
        return "{} failed to protect itself again", "{} protected itself again"
    if line.kind == "-status" and detail in STATUSES:
        by_move = is_chancy and move and not (is_sure and move.status == detail)
        if by_move or effect_id(line.source) in _BY_CHANCE:
            return f"{{}} was {_inflicted(detail)}", f"{{}} was not {_inflicted(detail)}"
    if line.kind == "-unboost" and is_chancy and move and detail in move.target_boosts:
        return None if is_sure else (f"{{}} lost {STATS[detail]}", f"{{}} kept its {STATS[detail]}")
    return None


def _inflicted(status: str) -> str:
    return "put to sleep" if status == "slp" else STATUSES[status]
