"""A damaging move in one user's hands: all that does not depend on stats or on the target."""

import functools
from typing import Final

from vgc_rl.battle import modifiers, move_rules
from vgc_rl.battle.defence import Strike, strike_of
from vgc_rl.battle.modifiers import RAIN, SUN
from vgc_rl.battle.traits import Traits, accuracy_of, priority_of
from vgc_rl.showdown.dex import Move

SPREAD: Final = ("allAdjacent", "allAdjacentFoes")
FIRST_TURN_ONLY: Final = ("fakeout", "firstimpression")
TERA_LEAST_POWER: Final = 60

_PIERCING: Final = ("scrappy", "mindseye", "tintedlens", "infiltrator")
_CHARGE_WITH_A_BOOST: Final = ("meteorbeam", "electroshot")


class Attack:
    """Shared among battles, so never changed once made."""

    def __init__(self, user: Traits, move: Move, partner_move: str = "") -> None:
        """`partner_move` is what its ally chose this turn, where that is known."""
        self.user, self.move = user, move
        self.attack_stat, self.defence_stat = move.attack_stat, move.defence_stat
        self.physical, self.reach, self.type = move.category == "Physical", move.target, move.type
        self.priority, self.accuracy = priority_of(user, move), accuracy_of(user, move)
        self.hits = self._hits()
        pledge_type = move_rules.COMBINED_PLEDGE_TYPES.get(frozenset({move.id, partner_move}))
        self.type, self.is_combined = pledge_type or self.type, bool(pledge_type)
        self.power_factor = self._take_form()
        self.power_factor *= self._power_boosts()
        rule = move_rules.POWER_BY_TRAITS.get(move.id)
        power = move_rules.COMBINED_PLEDGE_POWER if self.is_combined else move.power
        self.power = self.boosted(rule(user, power) if rule else power)
        self.factor = self._damage_boosts()
        self.is_spread = self.reach in SPREAD
        self.strike, self.ally_strike = self._strike(on_ally=False), self._strike(on_ally=True)
        self.boosts_first = move.id in _CHARGE_WITH_A_BOOST and "twoturnmove" not in user.volatiles
        self.weakened_by_terrain = (
            user.terrain == "grassyterrain" and move.id in ("earthquake", "bulldoze")
        ) or (user.terrain == "mistyterrain" and self.type == "Dragon")
        self.is_plain = self._is_plain()
        """Its power is `power` against anyone, and it sets the usual stats against each other."""

    @property
    def skips_charging(self) -> bool:
        user, move = self.user, self.move
        if user.item == "powerherb" or "twoturnmove" in user.volatiles:
            return True
        if move.id.startswith("solar"):
            return user.weather in SUN or user.ability == "megasol"
        return move.id == "electroshot" and user.weather in RAIN

    def boosted(self, power: float) -> float:
        user, move = self.user, self.move
        if 0 < power <= 60:
            if user.ability == "technician":
                power *= 1.5
            if user.tera_type == self.type and move.priority <= 0 and move.hits == 1 and move.power:
                power = max(power, TERA_LEAST_POWER / self.power_factor)
        return power * self.power_factor

    def _hits(self) -> float:
        user, hits = self.user, self.move.hits
        if hits % 1:
            return 5 if user.ability == "skilllink" else 4.5 if user.item == "loadeddice" else hits
        bonded = user.ability == "parentalbond" and hits == 1 and self.reach not in SPREAD
        return 1.25 if bonded else hits

    def _take_form(self) -> float:
        """Settle the type, category and reach; return the boost that a change of type brings."""
        user, move = self.user, self.move
        if rule := move_rules.TYPE.get(move.id):
            self.type = rule(user) or move.type
            if move.id == "terastarstorm" and self.type == "Stellar":
                self.reach = "allAdjacentFoes"
            if move.id.startswith("tera") and user.tera_is_physical:
                self.physical, self.attack_stat, self.defence_stat = True, "atk", "def"
        elif move.id == "expandingforce" and user.terrain == "psychicterrain" and user.grounded:
            self.reach = "allAdjacentFoes"
        elif user.ability == "liquidvoice" and "sound" in move.flags:
            self.type = "Water"
        elif move.type == "Normal" and user.ability in modifiers.RETYPING:
            self.type = modifiers.RETYPING[user.ability]
            return 1.2
        return 1.0

    def _power_boosts(self) -> float:
        user, move, kind = self.user, self.move, self.type
        ability, item = user.ability, user.item
        factor = modifiers.TYPE_BOOSTS.get((ability, kind), 1.0) * dict(user.auras).get(kind, 1.0)
        if ability in modifiers.FLAG_BOOSTS:
            flag, boost = modifiers.FLAG_BOOSTS[ability]
            factor *= boost if flag in move.flags else 1.0
        elif modifiers.PINCH_TYPES.get(ability) == kind and user.ability_is_primed:
            factor *= 1.5
        elif (ability == "sheerforce" and move.has_secondary) or (
            ability == "sandforce"
            and user.weather == "sandstorm"
            and kind in ("Rock", "Ground", "Steel")
        ):
            factor *= 1.3
        elif ability == "reckless" and move.recoil:
            factor *= 1.2
        if user.dex.items[item].boosted_type == kind or item.endswith("mask"):
            factor *= 1.2
        elif item in modifiers.SIGNATURE_ITEMS:
            owner, kinds = modifiers.SIGNATURE_ITEMS[item]
            factor *= 1.2 if user.species.id.startswith(owner) and kind in kinds else 1.0
        elif item == ("muscleband" if self.physical else "wiseglasses") or (
            item == "punchingglove" and "punch" in move.flags
        ):
            factor *= 1.1
        elif item == "normalgem" and kind == "Normal":
            factor *= 1.3
        if user.grounded and modifiers.TERRAIN_BOOSTS.get(user.terrain) == kind:
            factor *= 1.3
        if user.ally_boost == "powerspot" or (user.ally_boost == "battery" and not self.physical):
            factor *= 1.3
        elif user.ally_boost == "steelyspirit" and kind == "Steel":
            factor *= 1.5
        for volatile in user.volatiles:
            if volatile == "helpinghand" or (volatile == "flashfire" and kind == "Fire"):
                factor *= 1.5
            elif volatile == "charge" and kind == "Electric":
                factor *= 2
            elif volatile.startswith("fallen"):
                factor *= 1 + int(volatile[-1]) / 10
        return factor

    def weather_boost(self, weather: str) -> float:
        weather = "sunnyday" if self.user.ability == "megasol" else weather
        if self.type not in ("Fire", "Water") or weather not in SUN + RAIN:
            return 1.0
        favoured = (self.type == "Fire") == (weather in SUN) or self.move.id == "hydrosteam"
        return 1.5 if favoured else 0.5 if weather in ("sunnyday", "raindance") else 0.0

    def _damage_boosts(self) -> float:
        user, move = self.user, self.move
        factor = self._same_type_bonus() * (1.5 if move.always_crits else 1.0)
        factor *= self.weather_boost(user.weather)
        if self.physical and user.burned and user.ability != "guts" and move.id != "facade":
            factor *= 0.5
        if move.id in FIRST_TURN_ONLY and user.has_acted:
            return 0.0
        return factor * (1.3 if user.item == "lifeorb" else 1.0)

    def _same_type_bonus(self) -> float:
        user, kind = self.user, self.type
        native = kind in user.native_types
        if user.tera_type == "Stellar":
            return 2.0 if native or self.is_combined else 1.2
        if user.ability in ("protean", "libero") and not user.tera_type:
            native = native or "protean" not in user.volatiles
        if not (native or self.is_combined) and kind != user.tera_type:
            return 1.0
        bonus = 2.0 if native and kind == user.tera_type else 1.5
        if user.ability == "adaptability" and kind in user.types:
            return 2.25 if bonus == 2 else 2.0
        return bonus

    def _strike(self, on_ally: bool) -> Strike:
        user, move = self.user, self.move
        return strike_of(
            move,
            self.type,
            self.physical,
            has_priority=self.priority > 0,
            ignores_ability=move.ignores_ability or user.ability in modifiers.MOLD_BREAKERS,
            piercing=user.ability if user.ability in _PIERCING else "",
            expert_belt=user.item == "expertbelt",
            on_ally=on_ally,
        )

    def _is_plain(self) -> bool:
        move = self.move
        return bool(self.power) and not (
            move.id in move_rules.POWER
            or move.id in move_rules.FIXED_DAMAGE
            or move.id == "foulplay"
            or move.always_crits
            or move.ignores_boosts
            or self.attack_stat != ("atk" if self.physical else "spa")
            or self.boosts_first
            or self.weakened_by_terrain
            or self.user.ability == "unaware"
        )


@functools.lru_cache(maxsize=16384)
def attacks_of(user: Traits, moves: tuple[str, ...]) -> dict[str, Attack]:
    """The damaging ones among `moves`, by id."""
    known = (user.dex.moves[move] for move in moves)
    return {move.id: Attack(user, move) for move in known if move.category != "Status"}
