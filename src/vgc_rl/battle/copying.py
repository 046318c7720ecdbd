"""A copy of a battle's state that can be tracked onward by itself. `deepcopy` is far too slow."""

import operator
from dataclasses import fields, replace
from typing import Final

from vgc_rl.battle.state import BattleState, Pokemon, Side

_FIELDS: Final = [field.name for field in fields(Pokemon)]
_read = operator.attrgetter(*_FIELDS)

Twins = dict[Pokemon | None, Pokemon]


def copy_state(state: BattleState) -> BattleState:
    twins: Twins = {mon: _copy(mon) for mon in (*state.mine.team, *state.foe.team)}
    for twin in twins.values():
        twin.captors = {volatile: twins[mon] for volatile, mon in twin.captors.items()}
    return replace(
        state,
        mine=_copy_side(state.mine, twins),
        foe=_copy_side(state.foe, twins),
        turns_left=dict(state.turns_left),
        mover=twins.get(state.mover),
        dancer=twins.get(state.dancer),
        struck=twins.get(state.struck),
        used_items={twins[mon]: item for mon, item in state.used_items.items()},
    )


def _copy_side(side: Side, twins: Twins) -> Side:
    return replace(
        side,
        team=[twins[mon] for mon in side.team],
        active=[twins.get(mon) for mon in side.active],
        party=[twins[mon] for mon in side.party],
        conditions=dict(side.conditions),
    )


def _copy(mon: Pokemon) -> Pokemon:
    twin = Pokemon.__new__(Pokemon)
    for name, value in zip(_FIELDS, _read(mon), strict=True):
        setattr(twin, name, value.copy() if type(value) is dict else value)
    if mon.own_moves:
        twin.own_moves = dict(mon.own_moves[0]), mon.own_moves[1]
    if mon.entrance:
        twin.entrance = mon.entrance._replace(pp=dict(mon.entrance.pp))
    return twin
