"""A copy of a battle's state that can be tracked onward by itself. `deepcopy` is far too slow."""

from dataclasses import replace

from vgc_rl.battle.state import BattleState, Pokemon, Side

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
    """Written out, since search copies thousands for a decision. A test finds a missing field."""
    twin = Pokemon(mon.index, mon.base, mon.level, mon.name, mon.nature, mon.item)
    twin.base_ability, twin.first_ability = mon.base_ability, mon.first_ability
    twin.tera_type, twin.terastallized = mon.tera_type, mon.terastallized
    twin.pp, twin.moves_known = mon.pp.copy(), mon.moves_known
    twin.stats = mon.stats.copy() if mon.stats else None
    twin.brought, twin.hp, twin.times_hit = mon.brought, mon.hp, mon.times_hit
    twin.status, twin.status_turns = mon.status, mon.status_turns
    twin.may_have_recovered, twin.gender, twin.aim = mon.may_have_recovered, mon.gender, mon.aim
    twin.species, twin.types, twin.added_type = mon.species, mon.types, mon.added_type
    twin.ability, twin.ability_replaced = mon.ability, mon.ability_replaced
    twin.announced_pressure, twin.transformed = mon.announced_pressure, mon.transformed
    twin.boosts, twin.volatiles, twin.captors = mon.boosts.copy(), mon.volatiles.copy(), mon.captors
    twin.perish_count, twin.paradox_stat = mon.perish_count, mon.paradox_stat
    twin.altered_stats, twin.stockpiles = mon.altered_stats.copy(), mon.stockpiles
    twin.has_acted, twin.lost_item = mon.has_acted, mon.lost_item
    twin.last_move, twin.first_move = mon.last_move, mon.first_move
    twin.acted_turn, twin.failed_turn = mon.acted_turn, mon.failed_turn
    twin.disabled_move, twin.stellar_spent = mon.disabled_move, mon.stellar_spent
    twin.protect_streak, twin.protect_turn = mon.protect_streak, mon.protect_turn
    if mon.own_moves:
        twin.own_moves = dict(mon.own_moves[0]), mon.own_moves[1]
    if mon.entrance:
        twin.entrance = mon.entrance._replace(pp=dict(mon.entrance.pp))
    return twin
