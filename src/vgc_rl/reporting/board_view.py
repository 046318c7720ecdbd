"""A battle as one side knows it, as data for a page."""

from collections.abc import Mapping
from dataclasses import dataclass

from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.reporting.board import conditions_of, field_effects, notes_on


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


def board_of(state: BattleState, marks: Mapping[int, str]) -> Board:
    """Returns the board. `marks` are appended to our Pokémon's names, by `Pokemon.index`."""

    def view(side: Side) -> SideView:
        standing = side.standing()
        bench = [mon for mon in side.team if mon not in standing and mon.brought]
        return SideView(conditions_of(state, side), [member(side, m) for m in (*standing, *bench)])

    def member(side: Side, mon: Pokemon) -> MemberView:
        name = mon.species.name + (marks.get(mon.index, "") if side is state.mine else "")
        return MemberView(name, mon.hp, mon in side.standing(), notes_on(state.dex, mon))

    return Board(field_effects(state), view(state.mine), view(state.foe))
