"""Damage estimates. An `Attack` works out what depends on the user alone, once for all targets."""

from vgc_rl.battle import modifiers, move_rules
from vgc_rl.battle.fighter import RAIN, STAGES, SUN, Fighter, Scene, without_immunity
from vgc_rl.battle.move_use import accuracy_of, blocks_priority, priority_of
from vgc_rl.showdown.dex import Move

LOWEST_ROLL = 0.85
TERA_LEAST_POWER = 60
LEVEL_FACTOR = 22
"""2 x level / 5 + 2, at level 50."""
SPREAD = ("allAdjacent", "allAdjacentFoes")
FIRST_TURN_ONLY = ("fakeout", "firstimpression")


class Attack:
    """A damaging move in one user's hands."""

    __slots__ = (
        "accuracy", "attack_stat", "defence_stat", "factor", "hits", "ignores_ability", "move",
        "physical", "power_factor", "priority", "reach", "scene", "type", "user",
    )  # fmt: skip

    def __init__(self, scene: Scene, user: Fighter, move: Move) -> None:
        self.scene, self.user, self.move = scene, user, move
        self.attack_stat, self.defence_stat = move.attack_stat, move.defence_stat
        self.physical, self.reach, self.type = move.category == "Physical", move.target, move.type
        self.priority = priority_of(scene, user, move)
        self.accuracy = accuracy_of(scene, user, move)
        self.ignores_ability = move.ignores_ability or user.ability in modifiers.MOLD_BREAKERS
        self.hits = move.hits
        if self.hits % 1:
            self.hits = (
                5
                if user.ability == "skilllink"
                else 4.5
                if user.item == "loadeddice"
                else move.hits
            )
        elif user.ability == "parentalbond" and self.hits == 1 and self.reach not in SPREAD:
            self.hits = 1.25
        self.power_factor = self._take_form()
        self.power_factor *= self._power_boosts()
        self.factor = self._damage_boosts()

    def _take_form(self) -> float:
        """Settle the type, category and reach; return the boost that a change of type brings."""
        user, move = self.user, self.move
        if rule := move_rules.TYPE.get(move.id):
            self.type = rule(self.scene, user) or move.type
            if move.id == "terastarstorm" and self.type == "Stellar":
                self.reach = "allAdjacentFoes"
            if (
                move.id.startswith("tera")
                and user.tera_type
                and user.stat("atk") > user.stat("spa")
            ):
                self.physical, self.attack_stat, self.defence_stat = True, "atk", "def"
        elif (
            move.id == "expandingforce" and self.scene.terrain == "psychicterrain" and user.grounded
        ):
            self.reach = "allAdjacentFoes"
        elif user.ability == "liquidvoice" and "sound" in move.flags:
            self.type = "Water"
        elif move.type == "Normal" and user.ability in modifiers.RETYPING:
            self.type = modifiers.RETYPING[user.ability]
            return 1.2
        return 1.0

    def _power_boosts(self) -> float:
        scene, user, move, kind = self.scene, self.user, self.move, self.type
        ability, item, volatiles = user.ability, user.item, user.mon.volatiles
        factor = modifiers.TYPE_BOOSTS.get((ability, kind), 1.0) * scene.auras.get(kind, 1.0)
        if ability in modifiers.FLAG_BOOSTS:
            flag, boost = modifiers.FLAG_BOOSTS[ability]
            factor *= boost if flag in move.flags else 1.0
        elif modifiers.PINCH_TYPES.get(ability) == kind and user.hp <= 1 / 3:
            factor *= 1.5
        elif (ability == "sheerforce" and move.has_secondary) or (
            ability == "sandforce"
            and user.weather == "sandstorm"
            and kind in ("Rock", "Ground", "Steel")
        ):
            factor *= 1.3
        elif ability == "reckless" and move.recoil:
            factor *= 1.2
        if scene.dex.items[item].boosted_type == kind or item.endswith("mask"):
            factor *= 1.2
        elif item in modifiers.SIGNATURE_ITEMS:
            owner, kinds = modifiers.SIGNATURE_ITEMS[item]
            factor *= 1.2 if user.mon.base.id.startswith(owner) and kind in kinds else 1.0
        elif item == ("muscleband" if self.physical else "wiseglasses") or (
            item == "punchingglove" and "punch" in move.flags
        ):
            factor *= 1.1
        elif item == "normalgem" and kind == "Normal":
            factor *= 1.3
        if user.grounded and modifiers.TERRAIN_BOOSTS.get(scene.terrain) == kind:
            factor *= 1.3
        if user.ally_ability == "powerspot" or (
            user.ally_ability == "battery" and not self.physical
        ):
            factor *= 1.3
        elif user.ally_ability == "steelyspirit" and kind == "Steel":
            factor *= 1.5
        for volatile in volatiles:
            if volatile == "helpinghand" or (volatile == "flashfire" and kind == "Fire"):
                factor *= 1.5
            elif volatile == "charge" and kind == "Electric":
                factor *= 2
            elif volatile.startswith("fallen"):
                factor *= 1 + int(volatile[-1]) / 10
        return factor

    def _damage_boosts(self) -> float:
        user, move, kind = self.user, self.move, self.type
        factor = self._same_type_bonus() * (1.5 if move.always_crits else 1.0)
        weather = "sunnyday" if user.ability == "megasol" else user.weather
        if kind in ("Fire", "Water") and weather in SUN + RAIN:
            favoured = (kind == "Fire") == (weather in SUN) or move.id == "hydrosteam"
            factor *= 1.5 if favoured else 0.5 if weather in ("sunnyday", "raindance") else 0.0
        if (
            self.physical
            and user.mon.status == "brn"
            and user.ability != "guts"
            and move.id != "facade"
        ):
            factor *= 0.5
        if move.id in FIRST_TURN_ONLY and user.mon.has_acted:
            return 0.0
        return factor * (1.3 if user.item == "lifeorb" else 1.0)

    def _same_type_bonus(self) -> float:
        user, kind = self.user, self.type
        native = kind in user.base_types or kind == user.mon.added_type
        if user.tera_type == "Stellar":
            return 2.0 if native else 1.2
        if user.ability in ("protean", "libero") and not user.tera_type:
            native = native or "protean" not in user.mon.volatiles
        if not native and kind != user.tera_type:
            return 1.0
        bonus = 2.0 if native and kind == user.tera_type else 1.5
        if user.ability == "adaptability" and kind in user.types:
            return 2.25 if bonus == 2 else 2.0
        return bonus

    @property
    def skips_charging(self) -> bool:
        user, move = self.user, self.move
        if user.item == "powerherb" or "twoturnmove" in user.mon.volatiles:
            return True
        if move.id.startswith("solar"):
            return user.weather in SUN or user.ability == "megasol"
        return move.id == "electroshot" and user.weather in RAIN

    def effectiveness(self, target: Fighter, ability: str) -> float:
        kind, dex = self.type, self.scene.dex
        if kind == "Stellar":
            return 2.0 if target.tera_type else 1.0
        multiplier = target.weaknesses[kind]
        if kind == "Ground" and not target.grounded:
            floats_by_ability = not ability and target.ability in ("levitate", "eelevate")
            return multiplier if floats_by_ability else 0.0
        if (
            not multiplier
            and kind in ("Normal", "Fighting")
            and self.user.ability in ("scrappy", "mindseye")
        ):
            return without_immunity(dex, target.types, kind)
        if self.move.id == "freezedry" and "Water" in target.types:
            multiplier *= 4
        elif self.move.id == "flyingpress":
            multiplier *= target.weaknesses["Flying"]
        return 0.5 if multiplier and ability == "terashell" and target.hp == 1 else multiplier

    def damage(self, target: Fighter, spread: bool) -> float:
        """HP dealt by one hit at the highest roll. `spread` says that it has several targets."""
        scene, user, move = self.scene, self.user, self.move
        ability = target.ability
        if (
            self.ignores_ability
            and ability in scene.dex.breakable_abilities
            and target.item != "abilityshield"
        ):
            ability = ""
        effectiveness = self.effectiveness(target, ability)
        if not effectiveness or not self.factor:
            return 0.0
        if self.priority > 0 and target.side is not user.side and blocks_priority(scene, target):
            return 0.0
        if move.id in move_rules.FIXED_DAMAGE:
            return move_rules.FIXED_DAMAGE[move.id](user, target)
        if move.one_hit_ko:
            return 0.0 if ability == "sturdy" else target.max_hp / LOWEST_ROLL
        power = self._power(target)
        if not power:
            return 0.0
        base = LEVEL_FACTOR * power * self._stat_ratio(target, ability) // 50 + 2
        factor = self.factor * effectiveness * self._guard(target, ability, effectiveness)
        return base * factor * (0.75 if spread else 1.0)

    def _power(self, target: Fighter) -> float:
        scene, user, move = self.scene, self.user, self.move
        rule = move_rules.POWER.get(move.id)
        power = rule(scene, user, target, move.power) if rule else move.power
        if power <= 60:
            if user.ability == "technician":
                power *= 1.5
            if user.tera_type == self.type and move.priority <= 0 and move.hits == 1 and move.power:
                power = max(power, TERA_LEAST_POWER / self.power_factor) if power else 0
        if target.grounded and (
            (scene.terrain == "grassyterrain" and move.id in ("earthquake", "bulldoze"))
            or (scene.terrain == "mistyterrain" and self.type == "Dragon")
        ):
            power /= 2
        return power * self.power_factor

    def _stat_ratio(self, target: Fighter, ability: str) -> float:
        user, move, attack, defence = self.user, self.move, self.attack_stat, self.defence_stat
        source = target if move.id == "foulplay" else user
        attack_stage = 0 if ability == "unaware" else source.boosts.get(attack, 0)
        if move.id in ("meteorbeam", "electroshot") and "twoturnmove" not in user.mon.volatiles:
            attack_stage = min(6, attack_stage + 1)
        defence_stage = target.boosts.get(defence, 0)
        if move.ignores_boosts or user.ability == "unaware":
            defence_stage = 0
        if move.always_crits:
            attack_stage, defence_stage = max(attack_stage, 0), min(defence_stage, 0)
        # Body Press reads Defense, yet takes the modifiers of Attack.
        offence = source.stats[attack] * user.factors.get("atk" if self.physical else "spa", 1.0)
        bulk = target.stats[defence] * target.factors.get(defence, 1.0)
        return offence * STAGES[attack_stage] / (bulk * STAGES[defence_stage])

    def _guard(self, target: Fighter, ability: str, effectiveness: float) -> float:
        """The multipliers that depend on the target's ability, item and side."""
        user, move = self.user, self.move
        factor = 0.75 if target.ally_ability == "friendguard" and not self.ignores_ability else 1.0
        if ability in modifiers.GUARDS:
            for trait, multiplier in modifiers.GUARDS[ability].items():
                if trait == self.type or trait in move.flags:
                    factor *= multiplier
        elif (ability in ("multiscale", "shadowshield") and target.hp == 1) or (
            ability == "icescales" and not self.physical
        ):
            factor *= 0.5
        elif ability == "telepathy" and target.side is user.side:
            return 0.0
        if effectiveness > 1:
            factor *= 0.75 if ability in ("filter", "solidrock", "prismarmor") else 1.0
            factor *= 1.2 if user.item == "expertbelt" else 1.0
            factor *= 4 / 3 if move.id in ("collisioncourse", "electrodrift") else 1.0
        elif effectiveness < 1 and user.ability == "tintedlens":
            factor *= 2
        if (effectiveness > 1 or self.type == "Normal") and self._berry_softens(target):
            factor *= 0.5
        if (screens := target.side.conditions) and self._is_screened(screens):
            factor *= 2 / 3
        return factor * (2 if "glaiverush" in target.mon.volatiles else 1)

    def _berry_softens(self, target: Fighter) -> bool:
        if self.scene.dex.items[target.item].resisted_type != self.type:
            return False
        return not any(
            ability.startswith(("unnerve", "asone")) and mon not in target.side.active
            for mon, ability in self.scene.abilities.items()
        )

    def _is_screened(self, screens: dict[str, int]) -> bool:
        if (
            "auroraveil" not in screens
            and ("reflect" if self.physical else "lightscreen") not in screens
        ):
            return False
        move = self.move
        return not (
            move.always_crits
            or move.id in modifiers.SCREEN_BREAKERS
            or self.user.ability == "infiltrator"
        )


def damage_range(attack: Attack, target: Fighter, spread: bool) -> tuple[int, int]:
    """The least and the most HP that one hit deals, allowing for Showdown's rounding."""
    most = attack.damage(target, spread)
    if not most or attack.move.id in move_rules.FIXED_DAMAGE:
        return round(most), round(most)
    return max(1, int(most * (LOWEST_ROLL - 0.015) - 0.5)), int(most * 1.005 + 0.7)
