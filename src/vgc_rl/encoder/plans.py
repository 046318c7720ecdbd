"""Describes what one slot would do this turn, on either side, for the turn model."""

import math
from typing import Final

from vgc_rl.battle.attack import SPREAD, Attack
from vgc_rl.battle.fighter import WEATHER_ABILITIES, Fighter
from vgc_rl.battle.futility import KEEPS_STATS, REDIRECTION, is_futile
from vgc_rl.battle.hindrance import chance_to_act
from vgc_rl.battle.matchups import ALMOST_ALL, MEAN_ROLL, Matchups
from vgc_rl.battle.traits import accuracy_of, priority_of
from vgc_rl.encoder.tables import FeatureTable
from vgc_rl.encoder.tokens import NOBODY, TOKENS, token_of
from vgc_rl.showdown.dex import Move

HELD_ON: Final = 0.9
"""The hit that a Focus Sash stops: the most that the turn model never takes for a knock-out."""
MOST_OVERKILL: Final = 4.0
SWITCH_PRIORITY: Final = 7

_HITS: Final = [f"hits_{token}" for token in range(TOKENS)]
_AIMS: Final = ("aim_0", "aim_1")
_STOPS: Final = ("stops_0", "stops_1")
_BRINGS: Final = {"sunnyday": "brings_sun", "raindance": "brings_rain"}
_IN_WEATHER: Final = {"in_sun": "sunnyday", "in_rain": "raindance", "in_other": ""}
_TOLLS: Final = {"steelbeam": 0.5, "bellydrum": 0.5, "clangoroussoul": 0.33}
_SIXTEENTHS_LOST: Final = {"brn": 1, "psn": 2, "leechseed": 2, "partiallytrapped": 2, "saltcure": 1}
_SANDPROOF: Final = frozenset({"Rock", "Ground", "Steel"})
_IF_INTIMIDATED: Final = {
    **dict.fromkeys((*KEEPS_STATS, "innerfocus", "oblivious", "owntempo", "scrappy"), 0.0),
    **dict.fromkeys(("defiant", "contrary", "guarddog"), 0.5),
}


class Plan:
    """What a row came to, for the features of a reply."""

    def __init__(self) -> None:
        self.is_futile = False
        self.priority = 0
        self.accuracy = self.stops = 0.0


class PlanWriter:
    """Of one decision. Each method fills the table's current row."""

    def __init__(self, table: FeatureTable, matchups: Matchups) -> None:
        self._table, self._matchups = table, matchups
        self._shares: dict[tuple[Attack, Fighter], list[float]] = {}

    def idle(self, occupant: Fighter | None) -> None:
        table = self._table
        table.put("occupant", token_of(self._matchups.state, occupant))
        if occupant:
            table.put("hp", occupant.hp)
            if occupant.item == "sitrusberry":
                table.put("reserve", 0.25)
            table.put("upkeep", _upkeep(occupant))
            is_rough = occupant.ability in ("roughskin", "ironbarbs")
            table.put("barbs", is_rough / 8 + (occupant.item == "rockyhelmet") / 6)

    def switch(self, coming: Fighter) -> None:
        """One that may still Mega Evolve comes in with the ability that it has now."""
        self.idle(coming)
        self._table.put("able", 1)
        self._table.put("accuracy", 1)
        self._table.put("priority", SWITCH_PRIORITY)
        self._table.put("mends_ally", 0.25 * (coming.mon.ability == "hospitality"))
        self._arrive(coming.mon.ability or "")

    def move(self, user: Fighter, move: Move, target: Fighter | None) -> Plan:
        """`target` is whom it is aimed at, for a move that takes aim."""
        table, matchups, plan = self._table, self._matchups, Plan()
        self.idle(user)
        if user.species is not user.mon.species:
            self._arrive(user.ability)
        pace = -1 if matchups.scene.trick_room else 1
        table.put("speed", pace * math.log(user.speed / 120))
        table.put("able", chance_to_act(matchups.state.dex, user.mon, move))
        table.put("toll", _toll(user, move))
        if move.category == "Status":
            plan.priority, plan.accuracy = (
                priority_of(user.traits, move),
                accuracy_of(user.traits, move),
            )
            plan.is_futile = is_futile(matchups.scene, user, move, target)
            if not plan.is_futile:
                self._support(plan, user, move, pace)
                self._aim(plan, user, move, move.target in SPREAD, target)
        else:
            attack = matchups.attack(user, move)
            plan.priority, plan.accuracy = attack.priority, attack.accuracy
            if "charge" not in move.flags or attack.skips_charging:
                self._attack(user, attack, target)
                self._aim(plan, user, move, attack.is_spread, target)
        table.put("priority", plan.priority)
        table.put("accuracy", 0.0 if plan.is_futile else plan.accuracy)
        return plan

    def share(self, attack: Attack, user: Fighter, victim: Fighter) -> float:
        """Of the HP that the victim has, at the mean roll."""
        return self._shares_of(attack, user)[token_of(self._matchups.state, victim)]

    def _arrive(self, ability: str) -> None:
        self._table.put("intimidates", ability == "intimidate")
        if weather := WEATHER_ABILITIES.get(ability):
            self._table.put(_BRINGS.get(weather, "brings_other"), 1)

    def _support(self, plan: Plan, user: Fighter, move: Move, pace: int) -> None:
        table = self._table
        if move.id == "wideguard":
            table.put("wide_guard", 1)
        elif move.protects and not move.side_condition:
            plan.accuracy = 3.0**-user.mon.protect_streak
            table.put("protects", plan.accuracy)
        elif move.id in REDIRECTION:
            table.put("redirects", 1)
            table.put("powder", "powder" in move.flags)
        elif move.id == "helpinghand":
            table.put("helps", 1)
        elif move.id == "tailwind":
            table.put("hastens", pace * math.log(2))
        elif "heal" in move.flags and move.target in ("self", "allies") and move.id != "wish":
            table.put("mends", move.heal or 0.5)
            table.put("mends_ally", move.heal * (move.target == "allies"))

    def _aim(
        self, plan: Plan, user: Fighter, move: Move, is_spread: bool, target: Fighter | None
    ) -> None:
        table, matchups = self._table, self._matchups
        is_ours = user.side is matchups.state.mine
        for slot, rival in enumerate(matchups.foe_slots if is_ours else matchups.my_slots):
            if rival and (is_spread or rival is target):
                table.put(_AIMS[slot], 1)
                stops = self._stops(user, move, rival)
                table.put(_STOPS[slot], stops)
                plan.stops = max(plan.stops, stops)
        table.put("spread", is_spread)
        if target and target.side is not user.side:
            table.put("single", 1)
            table.put("ignores_powder", "Grass" in user.types or user.item == "safetygoggles")

    def _stops(self, user: Fighter, move: Move, rival: Fighter) -> float:
        """The chance that the rival loses its move, if this lands first."""
        if move.status == "slp":
            return move.effect_chance
        if move.volatile == "flinch" and rival.can_flinch:
            is_hurt = self.share(self._matchups.attack(user, move), user, rival) > 0
            return move.effect_chance if is_hurt else 0.0
        return float(move.id == "encore")

    def _attack(self, user: Fighter, attack: Attack, target: Fighter | None) -> None:
        table, move = self._table, attack.move
        table.put("attacks", 1)
        if target and target.side is user.side:
            most = self._matchups.estimate(attack, user, target)[0]
            table.put(_HITS[token_of(self._matchups.state, target)], _share(most, target))
            return
        for token, share in enumerate(self._shares_of(attack, user)):
            if share:
                table.put(_HITS[token], share)
        table.put("recoil", move.recoil * (user.ability != "rockhead") - move.drain)
        table.put("contact", move.hits * ("contact" in move.flags))
        table.put("needs_attack", move.id in ("suckerpunch", "thunderclap"))
        if attack.attack_stat == "atk":
            table.put("if_intimidated", _IF_INTIMIDATED.get(user.ability, -1 / 3))
        elif user.ability == "competitive":
            table.put("if_intimidated", 1)
        if attack.type in ("Fire", "Water") and (now := attack.weather_boost(user.weather)):
            for column, weather in _IN_WEATHER.items():
                table.put(column, attack.weather_boost(weather) / now - 1)

    def _shares_of(self, attack: Attack, user: Fighter) -> list[float]:
        """By token, for all who might be in its way once the switches are made."""
        shares = self._shares.get((attack, user))
        if shares is None:
            matchups = self._matchups
            shares = self._shares[attack, user] = [0.0] * NOBODY
            for victim in matchups.fighters.values():
                if victim.side is not user.side or attack.reach == "allAdjacent":
                    most = matchups.estimate(attack, user, victim)[0]
                    shares[token_of(matchups.state, victim)] = _share(most, victim)
        return shares


def _share(most: float, victim: Fighter) -> float:
    return HELD_ON if most == ALMOST_ALL else min(MOST_OVERKILL, most * MEAN_ROLL / victim.hp)


def _toll(user: Fighter, move: Move) -> float:
    """The share of its full HP that it pays if the move lands."""
    if move.faints_user:
        return 1.0
    has_orb = user.item == "lifeorb" and move.category != "Status" and user.ability != "sheerforce"
    return _TOLLS.get(move.id, 0.0) + 0.1 * has_orb


def _upkeep(fighter: Fighter) -> float:
    """The share of its full HP that the end of the turn gives it, or takes."""
    mon = fighter.mon
    if "perishsong" in mon.volatiles and mon.perish_count <= 1:
        return -2.0
    sixteenths = int(fighter.item == "leftovers") - _SIXTEENTHS_LOST.get(mon.status, 0)
    if mon.status == "tox":
        sixteenths -= mon.status_turns + 1
    for volatile in mon.volatiles:
        sixteenths -= _SIXTEENTHS_LOST.get(volatile, 0)
    if fighter.weather == "sandstorm" and _SANDPROOF.isdisjoint(fighter.types):
        sixteenths -= 1
    return sixteenths / 16
