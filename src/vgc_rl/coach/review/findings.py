"""What a review finds. Chances are the reviewed side's, from 0 to 1, and swings are differences."""

from dataclasses import dataclass, field
from typing import NamedTuple

from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.reporting.board import conditions_of, field_effects, notes_on

BIG_MISTAKE, MISTAKE = 0.15, 0.07
TURNING_POINT = 0.1
MOST_TURNING_POINTS = 3


@dataclass
class Option:
    choice: str
    win_chance: float
    is_best: bool
    """Or within the search's noise of it."""


@dataclass
class FoeOption:
    choice: str
    chance: float


@dataclass
class Swing:
    """Each part is None where the log does not show enough."""

    choice: float | None = None
    """What was played, against the best, by what the player could know."""
    read: float | None = None
    """What the foe did and had, against what was to be expected."""
    dice: float | None = None
    rest: float | None = None
    """Who came in after a knock-out, and the judge's second thoughts on the next turn."""
    causes: list[str] = field(default_factory=list)
    """The events that the dice's part came from."""

    @property
    def parts(self) -> dict[str, float]:
        named = {"choice": self.choice, "read": self.read, "dice": self.dice}
        return {name: part for name, part in named.items() if part is not None}


@dataclass
class MemberView:
    name: str
    hp: float
    is_active: bool
    notes: list[str]


@dataclass
class SideView:
    conditions: list[str]
    members: list[MemberView]


@dataclass
class Board:
    effects: list[str]
    mine: SideView
    foe: SideView


@dataclass
class TurnReview:
    turn: int
    win_chance: float
    """As the turn began, with the best choice."""
    played: str
    best: str
    verdict: str
    """`best`, `inaccuracy`, `mistake`, `big mistake`, or `unknown`."""
    options: list[Option]
    foe_options: list[FoeOption]
    foe_played: str
    swing: Swing
    faults: list[str]
    """Of a mistake: the parts of the choice that differ from the best."""
    board: Board
    events: list[str]
    problem: str = ""
    """Why it could not be searched. Its chance is then the value head's alone."""


class TurningPoint(NamedTuple):
    turn: int
    text: str


@dataclass
class Review:
    player: str
    opponent: str
    result: str
    """`won`, `lost` or `tied`."""
    open_sheets: bool
    leads: list[str]
    suggested_lineup: str
    foes: list[str]
    """The opposing Pokémon that were seen on the field."""
    may_hide_illusion: bool
    turns: list[TurnReview]
    early_end: str = ""
    """Such as "Ash forfeited.", if the game was not played to its end."""

    def total(self, part: str) -> float:
        return sum(turn.swing.parts.get(part, 0.0) for turn in self.turns)

    def turning_points(self) -> list[TurningPoint]:
        """The turns that moved most, as a whole or in one part, in the order of the game."""
        found = filter(None, map(_turning_point, self.turns))
        largest = sorted(found, key=lambda each: -each[0])[:MOST_TURNING_POINTS]
        return sorted(point for _, point in largest)


def verdict_on(lost: float, is_best: bool) -> str:
    if is_best:
        return "best"
    return "big mistake" if lost >= BIG_MISTAKE else "mistake" if lost >= MISTAKE else "inaccuracy"


def _turning_point(turn: TurnReview) -> tuple[float, TurningPoint] | None:
    """With its size."""
    parts = turn.swing.parts
    whole = sum(parts.values()) + (turn.swing.rest or 0.0)
    if turn.verdict == "best":
        del parts["choice"]
    size = max(map(abs, (whole, *parts.values())))
    if size < TURNING_POINT or not parts:
        return None
    if abs(whole) < size:
        name = max(parts, key=lambda part: abs(parts[part]))
        return size, TurningPoint(turn.turn, _sentence(turn, name, parts[name]))
    name = max(parts, key=lambda part: parts[part] * whole)
    after = min(1.0, max(0.0, turn.win_chance + whole))
    change = f"Your chance went from {turn.win_chance:.0%} to {after:.0%}."
    return size, TurningPoint(turn.turn, f"{change} {_sentence(turn, name, parts[name])}")


def _sentence(turn: TurnReview, part: str, size: float) -> str:
    points = f"{'gained' if size > 0 else 'cost'} you {abs(100 * size):.0f} points"
    if part == "choice":
        return f"Your choice {points}. You played “{turn.played}”; “{turn.best}” was better."
    if part == "read":
        return f"The foe's answer {points}: “{turn.foe_played}”."
    return f"The dice {points}: {', '.join(turn.swing.causes)}."


def board_of(state: BattleState) -> Board:
    def view(side: Side) -> SideView:
        standing = side.standing()
        bench = [mon for mon in side.team if mon not in standing and mon.brought]
        members = [_member(state, mon, mon in standing) for mon in (*standing, *bench)]
        return SideView(conditions_of(state, side), members)

    return Board(field_effects(state), view(state.mine), view(state.foe))


def _member(state: BattleState, mon: Pokemon, is_active: bool) -> MemberView:
    return MemberView(mon.species.name, mon.hp, is_active, notes_on(state.dex, mon))
