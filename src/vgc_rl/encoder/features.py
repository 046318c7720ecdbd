"""Computes the named features of Pokémon, the field and moves."""

import math
from typing import Final

from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.encoder import columns
from vgc_rl.encoder.tables import FeatureTable
from vgc_rl.rules.defence import SCREENS
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.matchups import Matchups
from vgc_rl.showdown.dex import Move

_VOLATILES: Final = frozenset(columns.VOLATILES)
_TYPE_COLUMNS: Final = {kind: f"type_{kind}" for kind in columns.TYPES}
_TIMED: Final = frozenset(columns.WEATHERS + columns.TERRAINS + columns.ROOMS)
_STATS: Final = [(stat, f"stat_{stat}") for stat in ("atk", "def", "spa", "spd", "spe")]


def describe_pokemon(
    table: FeatureTable, matchups: Matchups, side: Side, mon: Pokemon, known: Pokemon
) -> None:
    """Writes one Pokémon's features. `known` is `mon` without any guesses at its set."""
    table.put("mine", side is matchups.state.mine)
    fighter = matchups.fighters.get(mon)
    if fighter is None:
        table.put("fainted", not mon.hp)
        return
    table.put("brought", bool(mon.brought))
    table.put("hp", mon.hp)
    table.put("full_hp", mon.hp == 1)
    table.put("no_item", mon.item == "")
    table.put("item_unknown", known.item is None)
    table.put("moves_unknown", 0.0 if known.moves_known else max(0.0, 1 - len(known.pp) / 4))
    table.put("is_mega", mon.species.is_mega)
    table.put("can_mega", fighter.species is not mon.species)
    table.put("speed", math.log2(fighter.speed / 120))
    table.put("grounded", fighter.grounded)
    table.put("stat_hp", (fighter.max_hp - 175) / 40)
    for stat, column in _STATS:
        table.put(column, (fighter.stats[stat] - 125) / 50)
    for kind in fighter.types:
        if kind in _TYPE_COLUMNS:
            table.put(_TYPE_COLUMNS[kind], 1)
    if mon.terastallized:
        table.put("terastallized", 1)
    elif mon.tera_type and not side.gimmick_used:
        table.put("tera_stellar" if mon.tera_type == "Stellar" else f"tera_{mon.tera_type}", 1)
    if mon.status:
        table.put(f"status_{mon.status}", 1)
        table.put("status_turns", min(mon.status_turns, 6) / 3)
    if fighter.is_active:
        _describe_field_state(table, matchups, mon)
    _describe_matchups(table, matchups, fighter)


def _describe_field_state(table: FeatureTable, matchups: Matchups, mon: Pokemon) -> None:
    table.put("active", 1)
    table.put("fresh", not mon.has_acted)
    table.put("protect_streak", min(mon.protect_streak, 2))
    if mon.last_move:
        table.put("just_attacked", matchups.state.dex.moves[mon.last_move].category != "Status")
        table.put("choice_locked", bool(matchups.state.choice_lock(mon)))
    for stat, stage in mon.boosts.items():
        table.put(f"boost_{stat}", stage / 2)
    for volatile in mon.volatiles:
        if volatile in _VOLATILES:
            table.put(f"volatile_{volatile}", 1)
    if "perishsong" in mon.volatiles:
        table.put("perish_urgency", 1 / max(1, mon.perish_count))


def _describe_matchups(table: FeatureTable, matchups: Matchups, fighter: Fighter) -> None:
    """Writes its matchups against the active opposing Pokémon or, if none, all that remain."""
    if fighter.side is matchups.state.mine:
        rivals = matchups.foe_active or matchups.foes
    else:
        rivals = matchups.my_active or matchups.mine
    deals, ko, takes, koed = _Tally(), _Tally(), _Tally(), _Tally()
    faster = ko_first = koed_first = 0.0
    for rival in rivals:
        ours, theirs = matchups.threat(fighter, rival), matchups.threat(rival, fighter)
        deals.add(ours.dealt)
        ko.add(ours.ko)
        takes.add(theirs.dealt)
        koed.add(theirs.ko)
        first = matchups.outspeeds(fighter, rival)
        faster += first
        ko_first = max(ko_first, ours.ko * first)
        koed_first = max(koed_first, theirs.ko * (1 - first))
    count = max(1, len(rivals))
    deals.describe(table, "deals_most", "deals_mean", count)
    ko.describe(table, "ko_most", "ko_mean", count)
    takes.describe(table, "takes_most", "takes_mean", count)
    koed.describe(table, "koed_most", "koed_mean", count)
    table.put("faster_mean", faster / count)
    table.put("ko_first", ko_first)
    table.put("koed_first", koed_first)


class _Tally:
    def __init__(self) -> None:
        self.most = self.total = 0.0

    def add(self, value: float) -> None:
        self.most, self.total = max(self.most, value), self.total + value

    def describe(self, table: FeatureTable, most: str, mean: str, count: int) -> None:
        table.put(most, self.most)
        table.put(mean, self.total / count)


def describe_field(table: FeatureTable, state: BattleState) -> None:
    table.put("preview", "teamPreview" in state.request)
    table.put("replacing", "forceSwitch" in state.request)
    table.put("turn", min(state.turn, 20) / 10)
    table.put("first_turn", state.turn == 1)
    table.put("open_sheets", state.foe.open_sheet)
    for effect, left in state.turns_left.items():
        if effect in _TIMED:
            table.put(effect, 1)
            table.put(f"{effect}_turns", left / 4)
    _describe_side(table, "my", state.mine)
    _describe_side(table, "foe", state.foe)


def _describe_side(table: FeatureTable, whose: str, side: Side) -> None:
    lost = 0.0
    for mon in side.team:
        lost += 1 - mon.hp
    table.put(f"{whose}_remaining", side.remaining() / 2 - 1)
    table.put(f"{whose}_hp", (side.size - lost) / 2 - 1)
    table.put(f"{whose}_gimmick_used", side.gimmick_used)
    for condition, left in side.conditions.items():
        if condition in columns.SIDE_CONDITIONS:
            table.put(f"{whose}_{condition}", 1)
        if condition == "tailwind":
            table.put(f"{whose}_tailwind_turns", left / 3)
        elif condition in SCREENS:
            table.put(f"{whose}_screen_turns", left / 4)


def describe_move(table: FeatureTable, move: Move) -> None:
    features: dict[str, float] = {
        move.category.lower(): 1,
        "power": move.power / 100,
        "accuracy": move.accuracy,
        "priority": move.priority / 3,
        "hits": min(move.hits - 1, 4) / 2,
        "drain": move.drain,
        "recoil": move.recoil,
        "heal": move.heal,
        "protects": move.protects,
        "switches_user": move.switches_user,
        "switches_target": move.switches_target,
        "faints_user": move.faints_user,
        "flinch": move.effect_chance * (move.volatile == "flinch"),
        "sets_field": bool(move.field_effect),
        "sets_side": bool(move.side_condition),
        f"type_{move.type}": 1,
        f"target_{move.target}": 1,
        f"inflicts_{move.status}": move.effect_chance,
        **{f"flag_{flag}": 1 for flag in move.flags},
    }
    for whose, boosts in (("self", move.self_boosts), ("target", move.target_boosts)):
        for stat, change in boosts.items():
            features[f"{whose}_{stat}"] = max(-3, min(3, change)) * move.effect_chance / 2
    for name, value in features.items():
        if name in columns.MOVE:
            table.put(name, value)
