"""Writes what one slot would do this turn, on either side, as a row for the turn model."""

import math
from typing import Final

from vgc_rl.encoder.columns import OTHER_WEATHERS, TYPES
from vgc_rl.encoder.tables import Copy, FeatureTable
from vgc_rl.encoder.tokens import NOBODY, TEAM, TOKENS, token_of
from vgc_rl.rules.abilities import ability_named
from vgc_rl.rules.active_move import ActiveMove
from vgc_rl.rules.damage import ALL_BUT_ONE_HP, MEAN_ROLL, estimate
from vgc_rl.rules.effects import Effect, follows_powder
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.matchups import Matchups
from vgc_rl.rules.passive import Boosts
from vgc_rl.rules.stat_changes import intimidated, stage_factor
from vgc_rl.rules.status import residual_hp

SASH_SHARE: Final = 0.9
"""Damage recorded for a hit that a Focus Sash stops: the largest fraction of HP that the turn model
never counts as a knock-out."""
MOST_OVERKILL: Final = 4.0
SWITCH_PRIORITY: Final = 7
ON_SWITCHING: Final = 1
ON_EVOLVING: Final = 2
ON_MOVING: Final = 3

_HITS: Final = [f"hits_{token}" for token in range(TOKENS)]
_HITS_IN: Final = [[f"hits_{foe}_in_{k + 1}" for foe in range(TEAM)] for k in range(OTHER_WEATHERS)]
_SPEED_IN: Final = [f"speed_in_{k + 1}" for k in range(OTHER_WEATHERS)]
_ACCURACY_IN: Final = [f"accuracy_in_{k + 1}" for k in range(OTHER_WEATHERS)]
_AIMS: Final = ("aim_0", "aim_1")
_STOPS: Final = ("stops_0", "stops_1")
_TYPE_NUMBERS: Final = {kind: number for number, kind in enumerate(TYPES, start=1)}


class PlanWriter:
    """Writes the plans of one decision. Each method fills the current row of the given table."""

    def __init__(self, matchups: Matchups) -> None:
        self._matchups = matchups
        self._weathers = matchups.possible_weathers()[: 1 + OTHER_WEATHERS]
        self._pace = -1 if matchups.scene.trick_room else 1
        self._shares: dict[tuple[ActiveMove, Fighter], list[float]] = {}
        self._occupants: dict[Fighter, Copy] = {}
        self._attacks: dict[tuple[ActiveMove, Fighter], Copy] = {}
        self._intimidated: dict[Fighter, Boosts] = {}
        self._victims = [
            each if each.is_active else matchups.as_it_is(each)
            for each in matchups.mine + matchups.foes
        ]

    def idle(self, table: FeatureTable, occupant: Fighter | None) -> None:
        self._occupy(table, occupant)
        self._bring(table, "", 0, occupant)

    def switch(self, table: FeatureTable, leaving: Fighter, coming: Fighter) -> None:
        coming = self._matchups.as_it_is(coming)
        ability = ability_named(coming.ability_id)
        self._occupy(table, coming)
        self._bring(table, ability.weather, ON_SWITCHING, leaving)
        table.put("able", 1)
        table.put("accuracy", 1)
        table.put("priority", SWITCH_PRIORITY)
        table.put("ally_heal", ability.heals_ally)
        table.put("intimidates", ability.intimidates)

    def move(self, table: FeatureTable, effect: Effect) -> None:
        move, aim = effect.move, effect.aim
        works = 1.0 if move.is_attack else 1 - effect.failure_chance
        is_at_ally = aim is not None and aim.side is effect.user.side
        # An attack's row covers every foe, so only its aim and accuracy differ by target.
        is_shared, key = move.is_attack and not is_at_ally, (move, effect.user)
        if is_shared and key in self._attacks:
            table.paste(self._attacks[key])
        else:
            self._use(table, effect, is_at_ally)
            if is_shared:
                self._attacks[key] = table.copy()
        if not works:
            return
        self._aim(table, effect)
        if not move.is_attack:
            self._support(table, effect)
        accuracy = _accuracy(effect, self._in_weather(effect.user, move, self._weathers[0])[1])
        table.put("accuracy", accuracy * works)
        for k in range(len(self._weathers) - 1):
            other = self._in_weather(effect.user, move, self._weathers[k + 1])[1]
            table.put(_ACCURACY_IN[k], (_accuracy(effect, other) - accuracy) * works)

    def _use(self, table: FeatureTable, effect: Effect, is_at_ally: bool) -> None:
        user, move = self._in_weather(effect.user, effect.move, self._weathers[0])
        self._occupy(table, user)
        is_evolving = user.species is not user.mon.species
        if move.data.weather and move.priority > 0:  # Without priority, assume it is too late.
            self._bring(table, move.data.weather, ON_MOVING, user)
        else:
            brought = ability_named(user.ability_id).weather if is_evolving else ""
            self._bring(table, brought, ON_EVOLVING, user)
        table.put("intimidates", is_evolving and user.ability.intimidates)
        table.put("speed", self._pace * math.log(user.speed / 120))
        table.put("priority", move.priority)
        table.put("able", effect.chance_to_act)
        table.put("hp_cost", move.hp_cost)
        if move.is_attack:
            self._attack(table, user, move, effect.aim if is_at_ally else None)
        for k in range(len(self._weathers) - 1):
            other_user, other_move = self._in_weather(
                effect.user, effect.move, self._weathers[k + 1]
            )
            table.put(_SPEED_IN[k], self._pace * math.log(other_user.speed / user.speed))
            if not is_at_ally and _strength(user, move) != _strength(other_user, other_move):
                now, then = self.shares(move, user), self.shares(other_move, other_user)
                first = TEAM if user.side is self._matchups.state.mine else 0
                for foe, column in enumerate(_HITS_IN[k]):
                    table.put(column, then[first + foe] - now[first + foe])

    def shares(self, move: ActiveMove, user: Fighter) -> list[float]:
        """Returns the mean-roll damage by token, as a fraction of current HP, for every Pokémon
        that the move might hit after switches."""
        shares = self._shares.get((move, user))
        if shares is None:
            matchups = self._matchups
            shares = self._shares[move, user] = [0.0] * NOBODY
            for victim in self._victims:
                if not move.charges and (victim.side is not user.side or move.hits_ally):
                    shares[token_of(matchups.state, victim)] = self._share(move, user, victim)
        return shares

    def _share(self, move: ActiveMove, user: Fighter, victim: Fighter) -> float:
        most = estimate(move, user, victim, self._matchups.is_spread(move, user))[0]
        if most == ALL_BUT_ONE_HP:
            return SASH_SHARE
        return min(MOST_OVERKILL, most * MEAN_ROLL / victim.hp)

    def _in_weather(
        self, user: Fighter, move: ActiveMove, weather: str
    ) -> tuple[Fighter, ActiveMove]:
        if user.scene.sky == weather:
            return user, move
        user = self._matchups.in_weather(user, weather)
        return user, self._matchups.move(user, move.data)

    def _occupy(self, table: FeatureTable, occupant: Fighter | None) -> None:
        """Writes the occupant's columns, which are cached because a slot's options share them."""
        if occupant is None:
            table.put("occupant", NOBODY)
        elif occupant in self._occupants:
            table.paste(self._occupants[occupant])
        else:
            ability, item = occupant.ability, occupant.item
            table.put("occupant", token_of(self._matchups.state, occupant))
            table.put("hp", occupant.hp)
            table.put("half_hp_heal", item.half_hp_heal)
            table.put("residual", residual_hp(occupant))
            table.put("contact_damage", ability.contact_damage + item.contact_damage)
            table.put("draws", _TYPE_NUMBERS.get(ability.draws, 0))
            self._occupants[occupant] = table.copy()

    def _bring(self, table: FeatureTable, weather: str, step: int, timer: Fighter | None) -> None:
        """Writes the weather that the plan sets, and when: by `step`, then by `timer`'s speed. A
        plan that sets none gets the current weather, at order 0."""
        scene = self._matchups.scene
        if weather and timer:
            table.put("weather_order", step + 0.5 + scene.entry_order(timer.mon) / 1000)
        weather = weather or scene.state.weather
        table.put("weather", self._weathers.index(weather) if weather in self._weathers else 0)

    def _support(self, table: FeatureTable, effect: Effect) -> None:
        move = effect.move
        table.put("protects", effect.protect_chance * move.protects)
        table.put("wide_guard", move.guards == "spread")
        table.put("redirects", move.redirects)
        table.put("powder", move.redirects and "powder" in move.tags)
        table.put("helps", move.helps)
        table.put("ally_speed", self._pace * math.log(move.team_speed))
        table.put("heal", move.heal)
        table.put("ally_heal", move.ally_heal)

    def _aim(self, table: FeatureTable, effect: Effect) -> None:
        """Writes the targets before redirection, which depends on the other slots' plans."""
        matchups, user, move = self._matchups, effect.user, effect.move
        is_ours = user.side is matchups.state.mine
        for slot, rival in enumerate(matchups.foe_slots if is_ours else matchups.my_slots):
            if rival and (move.is_spread or (move.is_single and rival is effect.aim)):
                table.put(_AIMS[slot], 1)
                table.put(_STOPS[slot], matchups.hit(move, user, rival).stops)
                table.put("through_protection", move.through_protection)
                if move.is_redirectable:
                    table.put("single", 1)
                    table.put("ignores_powder", not follows_powder(user))
                    table.put("drawn_as", _TYPE_NUMBERS.get(move.type, 0))
        table.put("spread", move.is_spread)

    def _attack(
        self, table: FeatureTable, user: Fighter, move: ActiveMove, ally: Fighter | None
    ) -> None:
        matchups = self._matchups
        table.put("attacks", 1)
        if ally:
            heal = matchups.hit(move, user, ally).heal
            table.put("ally_heal", heal)
            share = 0.0 if heal else self._share(move, user, ally)
            return table.put(_HITS[token_of(matchups.state, ally)], share)
        for token, share in enumerate(self.shares(move, user)):
            if share:
                table.put(_HITS[token], share)
        table.put("recoil", move.recoil - move.data.drain)
        table.put("contact", move.hits * (move.makes_contact and not move.charges))
        table.put("needs_attack", bool(move.needs))
        if user not in self._intimidated:
            rivals, now = matchups.rivals(user), matchups.as_it_is(user)
            self._intimidated[user] = intimidated(now, rivals[0]) if rivals else {}
        if change := self._intimidated[user].get(move.attack_stat, 0):
            table.put("if_intimidated", stage_factor(user, move.attack_stat, change) - 1)


def _accuracy(effect: Effect, move: ActiveMove) -> float:
    if effect.protect_chance:
        return effect.protect_chance
    return move.accuracy_at(effect.targets[0]) if effect.targets else min(1.0, move.accuracy)


def _strength(user: Fighter, move: ActiveMove) -> float:
    """Returns a number that differs between two weathers if the move's damage does."""
    if not move.is_attack or move.charges:
        return 0.0
    offence = user.attack if move.physical else user.special_attack
    return (move.power + 1) * move.factor * offence + _TYPE_NUMBERS.get(move.type, 0)
