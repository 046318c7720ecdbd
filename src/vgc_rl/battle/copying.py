"""Copies a battle's state, so that the copy can be updated independently.

Search makes thousands for a decision, and `deepcopy` or even `__init__` would take too long. So
each field is written out, and a test finds any that is missing.
"""

from vgc_rl.battle.state import BattleState, Pokemon, Side

Twins = dict[Pokemon | None, Pokemon]


def copy_state(state: BattleState) -> BattleState:
    twins: Twins = {mon: _copy(mon) for mon in state.mine.team + state.foe.team}
    for mon in twins.values():
        mon.captors = {name: twins[captor] for name, captor in mon.captors.items()}
    twin = BattleState.__new__(BattleState)
    twin.dex, twin.role, twin.turn, twin.request = state.dex, state.role, state.turn, state.request
    twin.mine, twin.foe = _copy_side(state.mine, twins), _copy_side(state.foe, twins)
    twin.weather, twin.terrain = state.weather, state.terrain
    twin.turns_left = state.turns_left.copy()
    twin.mover, twin.move, twin.has_landed = twins.get(state.mover), state.move, state.has_landed
    twin.dancer, twin.struck = twins.get(state.dancer), twins.get(state.struck)
    twin.is_chewing_cud, twin.turn_is_ending = state.is_chewing_cud, state.turn_is_ending
    twin.used_items = {twins[mon]: item for mon, item in state.used_items.items()}
    return twin


def _copy_side(side: Side, twins: Twins) -> Side:
    twin = Side.__new__(Side)
    twin.team, twin.party = [twins[mon] for mon in side.team], [twins[mon] for mon in side.party]
    twin.active = [twins.get(mon) for mon in side.active]
    twin.size, twin.conditions, twin.delayed = side.size, side.conditions.copy(), side.delayed
    twin.gimmick_used, twin.faints = side.gimmick_used, side.faints
    twin.open_sheet, twin.identity_guessed = side.open_sheet, side.identity_guessed
    return twin


def _copy(mon: Pokemon) -> Pokemon:
    twin = Pokemon.__new__(Pokemon)
    twin.index, twin.base, twin.level, twin.name = mon.index, mon.base, mon.level, mon.name
    twin.nature, twin.item = mon.nature, mon.item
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
    twin.own_moves = (dict(mon.own_moves[0]), mon.own_moves[1]) if mon.own_moves else None
    twin.entrance = mon.entrance
    return twin
