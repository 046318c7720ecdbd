"""A move as used by one Pokémon: everything that does not depend on stats or on the target."""

import functools
from typing import Final

from vgc_rl.rules import moves
from vgc_rl.rules.defence import Strike, strike_of
from vgc_rl.rules.fighter import SURE_HIT, Fighter, Traits, accuracy_factor
from vgc_rl.rules.passive import NO_EFFECT, RAIN, SUN, Flag, Passive, factor_for
from vgc_rl.showdown.dex import Move

SPREAD: Final = ("allAdjacent", "allAdjacentFoes")
AIMED: Final = ("normal", "any", "adjacentFoe")
SINGLE: Final = (*AIMED, "randomNormal", "scripted", "adjacentAlly")
TERA_LEAST_POWER: Final = 60

_PIERCING: Final[tuple[Flag, ...]] = ("ignores abilities", "ignores screens", "hits ghosts")
_TERRAIN_BOOSTS: Final = {
    "electricterrain": "Electric",
    "grassyterrain": "Grass",
    "psychicterrain": "Psychic",
}
_VOLATILE_BOOSTS: Final = {
    "helpinghand": {"attack": 1.5},
    "flashfire": {"Fire": 1.5},
    "charge": {"Electric": 2.0},
    **{f"fallen{count}": {"attack": 1 + count / 10} for count in range(1, 6)},
}


class ActiveMove:
    """Instances are cached and shared between battles, so they must not be modified."""

    def __init__(self, user: Traits, move: Move) -> None:
        self.user, self.data, self.id = user, move, move.id
        self.attack_stat, self.defence_stat = move.attack_stat, move.defence_stat
        self.is_attack, self.physical = move.category != "Status", move.category == "Physical"
        self.reach, self.type = move.target, move.type
        self.power_factor = self._take_form()
        self.is_spread, self.is_single = self.reach in SPREAD, self.reach in SINGLE
        self.tags = _tags(move, self.type, self.physical, self.is_spread)
        self.hits_ally, self.makes_contact = self.reach == "allAdjacent", "contact" in self.tags
        self.priority, self.accuracy = self._priority(), self._accuracy()
        """`accuracy` may exceed 1, which offsets evasion."""
        self.moves_last = not self.tags.isdisjoint(user.ability.moves_last + user.item.moves_last)
        self.strike, self.ally_strike = self._strike(on_ally=False), self._strike(on_ally=True)
        self.ignores_abilities = "ignores abilities" in self.strike.flags
        self.ignores_substitute = "bypasssub" in move.flags or self._has("ignores screens")
        self.is_redirectable = self.is_single and not (
            move.tracks_target or self.reach == "adjacentAlly" or self._has("ignores redirection")
        )
        self.through_protection = self._through_protection()
        self.needs = moves.NEEDS.get(move.id, "")
        is_charged = "twoturnmove" in user.volatiles
        is_instant = moves.SKIPS_CHARGING_IN.get(move.id) == user.weather
        self.charges = "charge" in move.flags and not (
            is_charged or is_instant or self._has("skips charging")
        )
        """Whether it spends this turn charging."""
        self.boosts_first = move.id in moves.BOOSTS_WHILE_CHARGING and not is_charged

        self.hits = self.power = self.factor = 1.0
        if self.is_attack:
            self.power_factor *= self._power_boosts()
            rule = moves.POWER_BY_TRAITS.get(move.id)
            self.power = self.boosted(rule(user, move.power) if rule else move.power)
            self.hits, self.factor = self._hits(), self._damage_boosts()
        self.weakened_by_terrain = (
            user.terrain == "grassyterrain" and move.id in ("earthquake", "bulldoze")
        ) or (user.terrain == "mistyterrain" and self.type == "Dragon")
        self.is_plain = self._is_plain()
        """Whether it has the same `power` against every target, and uses the usual stats."""

        is_forceful = move.has_secondary and self._has("removes secondaries")
        self.effect_chance = 0.0 if is_forceful else move.effect_chance
        """The chance of its status, volatile and boosts."""
        self.target_boosts = moves.TARGET_BOOSTS.get(move.id, move.target_boosts)
        self.self_boosts = moves.SELF_BOOSTS.get(move.id, move.self_boosts)
        if move.id == "curse" and self.reach == "self":
            self.self_boosts = {"atk": 1, "def": 1, "spe": -1}
        self.protects = move.protects and not move.side_condition and move.id != "endure"
        self.guards = moves.GUARDS.get(move.id, "")
        self.redirects, self.helps = move.id in moves.REDIRECTING, move.id == "helpinghand"
        self.team_speed = 2.0 if move.id == "tailwind" else 1.0
        heals = "heal" in move.flags and move.target in ("self", "allies") and move.id != "wish"
        self.heal = move.heal or 0.5 if heals and not move.switches_user else 0.0
        self.ally_heal = self.heal if move.target == "allies" else 0.0
        """HP restored to the ally. Like `heal` and `hp_cost`, a fraction of max HP."""
        orb_cost = user.item.hp_cost if self.is_attack and not is_forceful else 0.0
        self.hp_cost = 1.0 if move.faints_user else moves.HP_COSTS.get(move.id, 0.0) + orb_cost
        self.recoil = 0.0 if "recoil" in user.ability.immune else move.recoil
        """Recoil, as a fraction of the damage dealt."""

    def strike_at(self, user: Fighter, target: Fighter) -> Strike:
        return self.ally_strike if target.side is user.side else self.strike

    def ability_of(self, target: Fighter) -> Passive:
        """Returns the target's ability, or `NO_EFFECT` if this move ignores it."""
        return NO_EFFECT if self.ignores_abilities and target.is_breakable else target.ability

    def accuracy_at(self, target: Fighter) -> float:
        return min(1.0, self.accuracy * target.hit_rate)

    def boosted(self, power: float) -> float:
        user, move = self.user, self.data
        if 0 < power <= 60:
            power *= user.ability.weak_power
            if user.tera_type == self.type and move.priority <= 0 and move.hits == 1 and move.power:
                power = max(power, TERA_LEAST_POWER / self.power_factor)
        return power * self.power_factor

    def _has(self, flag: Flag) -> bool:
        return flag in self.user.ability.flags or flag in self.user.item.flags

    def _take_form(self) -> float:
        """Sets the type, category and reach. Returns the power multiplier from a type change."""
        user, move = self.user, self.data
        if rule := moves.TYPE.get(move.id):
            self.type = rule(user) or move.type
            if move.id == "terastarstorm" and self.type == "Stellar":
                self.reach = "allAdjacentFoes"
            if move.id.startswith("tera") and user.tera_is_physical:
                self.physical, self.attack_stat, self.defence_stat = True, "atk", "def"
        elif move.id == "expandingforce" and user.terrain == "psychicterrain" and user.grounded:
            self.reach = "allAdjacentFoes"
        elif move.id == "curse" and "Ghost" not in user.types:
            self.reach = "self"
        elif (retypes := user.ability.retypes) and retypes[0] in move.flags | {move.type}:
            self.type = retypes[1]
            return retypes[2]
        return 1.0

    def _priority(self) -> int:
        user = self.user
        glides = self.id == "grassyglide" and user.terrain == "grassyterrain" and user.grounded
        gains = [gain for tag, gain in user.ability.priority.items() if tag in self.tags]
        return self.data.priority + glides + sum(gains)

    def _accuracy(self) -> float:
        user, move = self.user, self.data
        in_weather = moves.ACCURACY_IN_WEATHER.get((move.id, user.weather))
        is_native_toxic = move.id == "toxic" and "Poison" in user.types
        if move.never_misses or in_weather == 1 or is_native_toxic or self._has("always hits"):
            return SURE_HIT
        if move.one_hit_ko:
            return move.accuracy
        accuracy = (in_weather or move.accuracy) * accuracy_factor(user.accuracy_stage)
        accuracy *= factor_for(user.ability.accuracy, self.tags) * (5 / 3 if user.gravity else 1.0)
        return accuracy * factor_for(user.item.accuracy, self.tags)

    def _through_protection(self) -> float:
        """The share of its damage, or of its effect, that Protect lets through."""
        if "protect" not in self.tags:
            return 1.0
        if "contact" in self.tags and self._has("ignores protection"):
            return 0.25 if self.user.dex.is_champions else 1.0
        return 0.0

    def _strike(self, on_ally: bool) -> Strike:
        ability, item, tags = self.user.ability, self.user.item, self.tags
        if on_ally and self.is_attack:
            tags = _with_tag(tags, "ally attack")
        if not on_ally and self.priority > 0:
            tags = _with_tag(tags, "priority")
        if not on_ally and not self.is_attack and "Status" in ability.priority:
            tags = _with_tag(tags, "prankster")
        flags = [flag for flag in _PIERCING if flag in ability.flags]
        if self.data.ignores_ability:
            flags.append("ignores abilities")
        super_effective = item.damage.get("super effective", 1.0)
        super_effective *= moves.IF_SUPER_EFFECTIVE.get(self.id, 1.0)
        resisted = ability.damage.get("resisted", 1.0)
        return strike_of(self.type, tags, tuple(flags), super_effective, resisted)

    def _hits(self) -> float:
        """Returns the mean number of hits."""
        user, hits = self.user, self.data.hits
        if hits % 1:
            return max(user.ability.hits, user.item.hits)
        return 2 if self._has("hits twice") and hits == 1 and not self.is_spread else hits

    def _power_boosts(self) -> float:
        user, tags = self.user, self.tags
        factor = factor_for(user.ability.power, tags) * factor_for(user.item.power, tags)
        factor *= factor_for(user.ally_ability.ally_power, tags)
        factor *= user.aura_factor if self.type in user.auras else 1.0
        factor *= 1.3 if user.grounded and _TERRAIN_BOOSTS.get(user.terrain) == self.type else 1.0
        for volatile in user.volatiles:
            factor *= factor_for(_VOLATILE_BOOSTS.get(volatile, {}), tags)
        return factor

    def _damage_boosts(self) -> float:
        user, tags = self.user, self.tags
        factor = self._same_type_bonus() * (1.5 if "critical" in tags else 1.0)
        if self.type in ("Fire", "Water") and user.weather in (SUN, RAIN):
            is_favoured = (self.type == "Fire") == (user.weather == SUN) or self.id == "hydrosteam"
            factor *= 1.5 if is_favoured else 0.5
        if self.physical and user.burned and not self._has("ignores burn") and self.id != "facade":
            factor *= 0.5
        return factor * factor_for(user.ability.damage, tags) * factor_for(user.item.damage, tags)

    def _same_type_bonus(self) -> float:
        user, kind = self.user, self.type
        native = kind in user.native_types
        if user.tera_type == "Stellar" and kind not in user.stellar_spent:
            return 2.0 if native else 1.2
        if self._has("takes move's type") and not user.tera_type:
            native = native or "protean" not in user.volatiles
        if not native and kind != user.tera_type:
            return 1.0
        bonus = user.ability.same_type_bonus if kind in user.types else 1.5
        return min(2.25, bonus + 0.5) if native and kind == user.tera_type else bonus

    def _is_plain(self) -> bool:
        move = self.data
        return bool(self.power) and not (
            move.id in moves.POWER
            or move.id in moves.FIXED_DAMAGE
            or move.id == "foulplay"
            or move.always_crits
            or move.ignores_boosts
            or self.attack_stat != ("atk" if self.physical else "spa")
            or self.boosts_first
            or self.weakened_by_terrain
            or self._has("ignores boosts")
        )


@functools.cache
def _tags(move: Move, kind: str, is_physical: bool, is_spread: bool) -> frozenset[str]:
    fitting = {
        "Physical" if is_physical else move.category: True,
        "attack": move.category != "Status",
        "critical": move.always_crits,
        "ohko": move.one_hit_ko,
        "recoil": move.recoil > 0,
        "secondary": move.has_secondary,
        "spread": is_spread,
    }
    return move.flags.union([move.id, kind], [tag for tag in fitting if fitting[tag]])


@functools.cache
def _with_tag(tags: frozenset[str], tag: str) -> frozenset[str]:
    """Returns `tags` plus `tag`. Caching reuses one object, which makes look-ups fast."""
    return tags | {tag}


@functools.lru_cache(maxsize=16384)
def active_moves(user: Traits, names: tuple[str, ...]) -> dict[str, ActiveMove]:
    return {name: ActiveMove(user, user.dex.moves[name]) for name in names}
