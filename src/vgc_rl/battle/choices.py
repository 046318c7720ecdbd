"""The legal answers to a request, exact for the pair of slots.

Each slot has a list of options. An option claims what it uses up (the gimmick, a bench Pokémon),
and two options go together when their claims do not overlap. At preview the first list holds the
ordered pairs of leads, and the second those of the back.

An option also has a number that means the same in every turn. Networks and environments use those.
"""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Final, NamedTuple

from vgc_rl.battle.state import BattleState
from vgc_rl.showdown.simulator import Request

MAX_OPTIONS: Final = 30
"""Options per slot. Preview has 6 x 5 ordered pairs; a turn has at most 4 moves x 3 targets x 2
(with or without the gimmick), and 2 switches."""
GIMMICK_NUMBER: Final = 12
SWITCH_NUMBER: Final = 24
PASS_NUMBER: Final = 28
"""The first option number of each kind. Moves without the gimmick start at 0."""

_GIMMICK: Final = 1 << 6
_STAY_EMPTY: Final = 1 << 7


class Kind(IntEnum):
    PASS = 0
    MOVE = 1
    SWITCH = 2
    LEADS = 3
    BACK = 4


class Option(NamedTuple):
    kind: Kind
    text: str
    claims: int = 0
    move: str = ""
    target: int = 0
    """In Showdown's numbering: foes are 1 and 2, our own slots -1 and -2, and 0 is none."""
    gimmick: bool = False
    members: tuple[int, ...] = ()
    """The Pokémon that come in, as indices into the request's list of Pokémon."""
    number: int = PASS_NUMBER


PASS: Final = Option(Kind.PASS, "pass")


@dataclass(frozen=True, slots=True)
class Choices:
    slots: tuple[tuple[Option, ...], tuple[Option, ...]]

    def allows(self, first: int, second: int) -> bool:
        return not self.slots[0][first].claims & self.slots[1][second].claims

    def pairs(self) -> list[tuple[int, int]]:
        return [
            (i, j)
            for i, first in enumerate(self.slots[0])
            for j, second in enumerate(self.slots[1])
            if not first.claims & second.claims
        ]

    def only_pair(self) -> tuple[int, int] | None:
        """Returns the legal pair if there is exactly one, else `None`."""
        if len(self.slots[0]) > 2 or len(self.slots[1]) > 2:
            return None
        pairs = self.pairs()
        return pairs[0] if len(pairs) == 1 else None

    def action_of(self, first: int, second: int) -> int:
        """Returns the pair's flat index in a [30, 30] table of option numbers."""
        return self.slots[0][first].number * MAX_OPTIONS + self.slots[1][second].number

    def pair_of(self, action: int) -> tuple[int, int]:
        """The inverse of `action_of`."""
        first, second = divmod(action, MAX_OPTIONS)
        return _place_of(first, self.slots[0]), _place_of(second, self.slots[1])

    def text(self, first: int, second: int) -> str:
        """The choice as Showdown reads it."""
        one, other = self.slots[0][first], self.slots[1][second]
        if one.kind is Kind.LEADS:
            return f"team {one.text}{other.text}"
        return f"{one.text}, {other.text}"

    def find(self, text: str) -> tuple[int, int]:
        """The inverse of `text`."""
        digits = text.removeprefix("team ")
        parts = (digits[:2], digits[2:]) if digits != text else text.split(", ")
        first, second = (
            [option.text for option in options].index(part)
            for options, part in zip(self.slots, parts, strict=True)
        )
        if not self.allows(first, second):
            raise ValueError(f"{text!r} is not a legal pair")
        return first, second


def _place_of(number: int, options: tuple[Option, ...]) -> int:
    for place, option in enumerate(options):
        if option.number == number:
            return place
    raise ValueError(f"option {number} is not offered")


def meaning_of(option: Option, is_one_foe: bool) -> object:
    """Returns a key shared by equivalent options. With a lone foe, targets 1 and 2 are equal."""
    target = min(option.target, 1) if is_one_foe else option.target
    return option.move, option.gimmick, target, frozenset(option.members)


def _meanings(state: BattleState, choices: Choices) -> list[list[object]]:
    is_one_foe = len(state.foe.standing()) < 2
    return [[meaning_of(each, is_one_foe) for each in slot] for slot in choices.slots]


def distinct(
    state: BattleState, choices: Choices, pairs: Sequence[tuple[int, int]]
) -> list[tuple[int, int]]:
    """Returns `pairs` with only the first of each group that has the same effect."""
    first, second = _meanings(state, choices)
    found: dict[object, tuple[int, int]] = {}
    for pair in pairs:
        found.setdefault((first[pair[0]], second[pair[1]]), pair)
    return list(found.values())


def summed_by_effect(
    state: BattleState, choices: Choices, chances: Mapping[tuple[int, int], float]
) -> dict[tuple[int, int], float]:
    """Returns the `distinct` pairs, each with the summed chance of its group, likeliest first."""
    first, second = _meanings(state, choices)
    heads: dict[object, tuple[int, int]] = {}
    sums: dict[tuple[int, int], float] = {}
    for pair, chance in chances.items():
        head = heads.setdefault((first[pair[0]], second[pair[1]]), pair)
        sums[head] = sums.get(head, 0.0) + chance
    return dict(sorted(sums.items(), key=lambda each: -each[1]))


def legal_choices(request: Request) -> Choices:
    party = request["side"]["pokemon"]
    if request.get("teamPreview"):
        return _preview(len(party))
    bench = tuple([_switch(i) for i in range(2, len(party)) if not _fainted(party[i])])
    if forced := request.get("forceSwitch"):
        slots = [_replacements(party, forced, slot, bench) for slot in range(2)]
    else:
        slots = [_actions(party[s], request["active"][s], s, bench) for s in range(2)]
    return Choices((slots[0], slots[1]))


def replaces_fainted(request: Request) -> bool:
    """Whether a forced switch replaces only fainted Pokémon, unlike one after U-turn, say."""
    asked = zip(request["forceSwitch"], request["side"]["pokemon"], strict=False)
    return all(_fainted(entry) for is_asked, entry in asked if is_asked)


def is_choice_of_replacement(request: Request) -> bool:
    """Whether a forced switch follows a knock-out and has more than one legal answer."""
    return replaces_fainted(request) and not legal_choices(request).only_pair()


def _fainted(entry: dict[str, Any]) -> bool:
    return bool(entry["condition"].endswith(" fnt"))


@functools.cache
def _preview(size: int) -> Choices:
    leads, back = (
        tuple(
            Option(kind, f"{a + 1}{b + 1}", claims=1 << a | 1 << b, members=(a, b), number=n)
            for n, (a, b) in enumerate(itertools.permutations(range(size), 2))
        )
        for kind in (Kind.LEADS, Kind.BACK)
    )
    return Choices((leads, back))


@functools.cache
def _switch(place: int) -> Option:
    text, number = f"switch {place + 1}", SWITCH_NUMBER + place
    return Option(Kind.SWITCH, text, claims=1 << place, members=(place,), number=number)


def _replacements(
    party: list[dict[str, Any]], forced: list[bool], slot: int, bench: tuple[Option, ...]
) -> tuple[Option, ...]:
    if not forced[slot]:
        return (PASS,)
    if party[slot].get("reviving"):
        return tuple(_switch(i) for i, entry in enumerate(party) if _fainted(entry))
    if len(bench) < sum(forced):
        return (*bench, PASS._replace(claims=_STAY_EMPTY))
    return bench


def _actions(
    entry: dict[str, Any], active: dict[str, Any], slot: int, bench: tuple[Option, ...]
) -> tuple[Option, ...]:
    if _fainted(entry) or entry.get("commanding"):
        return (PASS,)
    gimmick = "mega" if active.get("canMegaEvo") else ""
    gimmick = "terastallize" if active.get("canTerastallize") else gimmick
    options: tuple[Option, ...] = ()
    for number, move in enumerate(active["moves"], start=1):
        if not move.get("disabled"):
            # A locked move comes with no target, and must be sent with none.
            options += _move_options(number, move["id"], move.get("target"), slot, gimmick)
    if not options:  # Imprison has disabled every move, so any move becomes Struggle.
        first = active["moves"][0]
        options = _move_options(1, "struggle", first.get("target"), slot, "")[:1]
    return options if active.get("trapped") else options + bench


def aims_of(reach: str | None, slot: int) -> tuple[int, ...]:
    """Returns a move's legal targets, numbered as in `Option.target`."""
    own, ally = -(slot + 1), -(2 - slot)
    return {
        "normal": (1, 2, ally),
        "any": (1, 2, ally),
        "adjacentFoe": (1, 2),
        "adjacentAlly": (ally,),
        "adjacentAllyOrSelf": (ally, own),
    }.get(reach or "", (0,))


@functools.cache
def _move_options(
    number: int, move: str, reach: str | None, slot: int, gimmick: str
) -> tuple[Option, ...]:
    # Self and no target share offset 0 with the first foe; no move offers two of these.
    aims = {2: 1, -(2 - slot): 2}
    options = [
        Option(
            Kind.MOVE,
            f"move {number} {target or ''}".strip(),
            move=move,
            target=target,
            number=3 * (number - 1) + aims.get(target, 0),
        )
        for target in aims_of(reach, slot)
    ]
    if gimmick:
        options += [
            option._replace(
                text=f"{option.text} {gimmick}",
                claims=_GIMMICK,
                gimmick=True,
                number=GIMMICK_NUMBER + option.number,
            )
            for option in options
        ]
    return tuple(options)
