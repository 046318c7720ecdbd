"""Describes Pokémon, the field and moves by named numbers."""

import math

from vgc_rl.battle.fighter import Fighter
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.modifiers import SCREENS
from vgc_rl.battle.state import Pokemon, Side
from vgc_rl.encoder import columns
from vgc_rl.encoder.estimates import Estimates
from vgc_rl.encoder.tables import Array, Features
from vgc_rl.showdown.dex import Move

_VOLATILES = frozenset(columns.VOLATILES)
_TYPE_COLUMNS = {kind: f"type_{kind}" for kind in columns.TYPES}
_TIMED = frozenset(columns.WEATHERS + columns.TERRAINS + columns.ROOMS)
_STATS = [(stat, f"stat_{stat}") for stat in ("atk", "def", "spa", "spd", "spe")]


def pokemon_features(matchups: Matchups, side: Side, mon: Pokemon) -> Features:
    mine = side is matchups.state.mine
    fighter = matchups.fighters.get(mon)
    if fighter is None:
        return {"mine": mine, "fainted": not mon.hp}
    features: Features = {
        "mine": mine,
        "brought": bool(mon.brought),
        "hp": mon.hp,
        "full_hp": mon.hp == 1,
        "no_item": mon.item == "",
        "item_unknown": mon.item is None,
        "moves_unknown": 0 if mon.moves_known else max(0, 1 - len(mon.pp) / 4),
        "is_mega": mon.species.is_mega,
        "can_mega": fighter.species is not mon.species,
        "speed": math.log2(fighter.speed / 120),
        "grounded": fighter.grounded,
        "stat_hp": (fighter.max_hp - 175) / 40,
    }
    for stat, column in _STATS:
        features[column] = (fighter.stats[stat] - 125) / 50
    for kind in fighter.types:
        if kind in _TYPE_COLUMNS:
            features[_TYPE_COLUMNS[kind]] = 1
    if mon.terastallized:
        features["terastallized"] = 1
    elif mon.tera_type and not side.gimmick_used:
        features["tera_stellar" if mon.tera_type == "Stellar" else f"tera_{mon.tera_type}"] = 1
    if mon.status:
        features[f"status_{mon.status}"] = 1
        features["status_turns"] = min(mon.status_turns, 6) / 3
    if fighter.is_active:
        _add_field_state(features, matchups, fighter)
    return features


def _add_field_state(features: Features, matchups: Matchups, fighter: Fighter) -> None:
    mon = fighter.mon
    features["active"] = 1
    features["fresh"] = not mon.has_acted
    features["protect_streak"] = min(mon.protect_streak, 2)
    if mon.last_move:
        features["just_attacked"] = matchups.state.dex.moves[mon.last_move].category != "Status"
        features["choice_locked"] = bool(matchups.state.choice_lock(mon))
    for stat, stage in mon.boosts.items():
        features[f"boost_{stat}"] = stage / 2
    for volatile in mon.volatiles:
        if volatile in _VOLATILES:
            features[f"volatile_{volatile}"] = 1
    if "perishsong" in mon.volatiles:
        features["perish_urgency"] = 1 / max(1, mon.perish_count)


def matchup_features(estimates: Estimates, fighters: Array) -> dict[str, Array]:
    """How each fares against the opposing Pokémon on the field or, with none, all that remain."""
    rivals, fighters = estimates.rivals[fighters].T, fighters[None, :]
    counts = estimates.present[rivals]
    deals, ko, _ = estimates.threats(fighters, rivals)
    takes, koed, _ = estimates.threats(rivals, fighters)
    first, count = estimates.outspeeds(fighters, rivals) * counts, counts.sum(0).clip(1)
    exchanges = {"deals": deals, "ko": ko, "takes": takes, "koed": koed}
    return {
        **{f"{name}_most": values.max(0) for name, values in exchanges.items()},
        **{f"{name}_mean": values.sum(0) / count for name, values in exchanges.items()},
        "faster_mean": first.sum(0) / count,
        "ko_first": (ko * first).max(0),
        "koed_first": (koed * (1 - first)).max(0),
    }


def field_features(matchups: Matchups) -> Features:
    state = matchups.state
    features: Features = {
        "preview": "teamPreview" in state.request,
        "replacing": "forceSwitch" in state.request,
        "turn": min(state.turn, 20) / 10,
        "first_turn": state.turn == 1,
        "open_sheets": state.foe.open_sheet,
    }
    for effect, left in state.turns_left.items():
        if effect in _TIMED:
            features[effect], features[f"{effect}_turns"] = 1, left / 4
    for whose, side in (("my", state.mine), ("foe", state.foe)):
        features[f"{whose}_remaining"] = side.remaining() / 2 - 1
        features[f"{whose}_hp"] = (side.size - sum(1 - mon.hp for mon in side.team)) / 2 - 1
        features[f"{whose}_gimmick_used"] = side.gimmick_used
        for condition, left in side.conditions.items():
            if condition in columns.SIDE_CONDITIONS:
                features[f"{whose}_{condition}"] = 1
            if condition == "tailwind":
                features[f"{whose}_tailwind_turns"] = left / 3
            elif condition in SCREENS:
                features[f"{whose}_screen_turns"] = left / 4
    return features


def move_features(move: Move) -> Features:
    features: Features = {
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
    return {name: value for name, value in features.items() if name in columns.MOVE}
