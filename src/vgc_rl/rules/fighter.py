"""A Pokémon as the rules see it: stats, types, ability and item, with the field applied."""

from typing import Final, NamedTuple

from vgc_rl.battle.state import Pokemon, Side
from vgc_rl.battle.stats import stats_of
from vgc_rl.rules.abilities import ability_named
from vgc_rl.rules.defence import SCREENS, Defence, multipliers_of
from vgc_rl.rules.passive import NO_EFFECT, SAND, SNOW, Factors, Flag, Passive
from vgc_rl.rules.scene import Scene, mega_forme
from vgc_rl.showdown.dex import STATS, Dex, Species

STAGES: Final = {stage: (2 + max(stage, 0)) / (2 - min(stage, 0)) for stage in range(-6, 7)}
SURE_HIT: Final = 100.0
"""An accuracy so high that no modifier brings it below 1."""

_EMBODIED_STAT: Final = {"Grass": "spe", "Fire": "atk", "Water": "spd", "Rock": "def"}


class Traits(NamedTuple):
    """Everything about a Pokémon that affects its moves, whatever their target. Hashable, so
    results can be cached across battles."""

    dex: Dex
    species: Species
    types: tuple[str, ...]
    native_types: tuple[str, ...]
    """The types that it would have without Terastallizing."""
    tera_type: str
    """Empty until it Terastallizes."""
    stellar_spent: tuple[str, ...]
    ability: Passive
    ally_ability: Passive
    item: Passive
    item_id: str
    grounded: bool
    weather: str
    terrain: str
    gravity: bool
    auras: tuple[str, ...]
    aura_factor: float
    volatiles: tuple[str, ...]
    burned: bool
    accuracy_stage: int
    tera_is_physical: bool


class Fighter:
    """With `gimmick`, the Pokémon as it would be after Mega Evolving or Terastallizing.

    `ability` and `item` hold the current effects: `NO_EFFECT` if their condition is not met.
    """

    def __init__(self, scene: Scene, side: Side, mon: Pokemon, gimmick: bool = False) -> None:
        state, dex = scene.state, scene.dex
        self.scene, self.mon, self.side, self.hp, self.boosts = scene, mon, side, mon.hp, mon.boosts
        self.is_active, self.uses_gimmick = mon in scene.abilities, gimmick
        self.species, self.base_types, self.types = mon.species, mon.types, mon.current_types
        self.ability_id = scene.abilities[mon] if self.is_active else mon.ability or ""
        self.item_id = state.working_item(mon)
        self.tera_type = (mon.tera_type or "") if mon.terastallized else ""
        forme = self._use_gimmick(dex) if gimmick else None
        if not self.is_active and (entry_forme := ability_named(self.ability_id).entry_forme):
            self.species = forme = dex.species[entry_forme]
            self.ability_id = forme.abilities[0]
        self.stats = stats_of(dex, mon, forme)
        self.max_hp = self.stats["hp"]
        self.is_disguised = self.species.id == "mimikyu"
        self.has_substitute = "substitute" in mon.volatiles

        ability, item = ability_named(self.ability_id), scene.items[self.item_id]
        self.weather, self.terrain, auras = scene.weather, scene.terrain, scene.auras
        self.ally_ability = NO_EFFECT
        if self.is_active:
            for ally in side.active:
                if ally and ally is not mon:
                    self.ally_ability = ability_named(scene.abilities.get(ally))
        else:  # A benched Pokémon would set its own weather, terrain or aura on entry.
            self.weather = ability.weather or self.weather
            self.terrain = ability.terrain or self.terrain
            auras = (*auras, ability.aura) if ability.aura else auras
        if self.weather != SAND and self.weather in item.immune:
            self.weather = ""
        for other in scene.unnerving:
            if other not in side.active and self.item_id.endswith("berry"):
                item = NO_EFFECT
        self.ability, self.item = self._if_working(ability), self._if_working(item)
        is_breakable = self.ability_id in dex.breakable_abilities
        self.is_breakable = is_breakable and not self.has("protects ability")

        self.grounded = self._is_grounded()
        self.paradox_stat = self._paradox_stat() if self.ability.paradox else ""
        self.factors = self._stat_factors()
        self.attack, self.special_attack = self._now("atk"), self._now("spa")
        """These two, the defences and `speed` include boosts, item, ability and field."""
        self.defence, self.special_defence = self._now("def"), self._now("spd")
        self.speed = self._now("spe")
        self.hit_rate = self._hit_rate()
        """The accuracy multiplier for moves that target it."""
        self.ignores_boosts = self.has("ignores boosts")
        self.traits = self._traits(auras)
        self.multipliers = multipliers_of(self._defence())

    def has(self, flag: Flag) -> bool:
        return flag in self.ability.flags or flag in self.item.flags

    @property
    def weight(self) -> float:
        return self.species.weight * self.ability.weight * self.item.weight

    def _use_gimmick(self, dex: Dex) -> Species | None:
        forme = mega_forme(dex, self.mon)
        if forme:
            self.base_types = self.types = forme.types
        elif tera_type := self.mon.tera_type:
            self.tera_type = tera_type
            self.types = self.types if tera_type == "Stellar" else (tera_type,)
            if self.species.id == "terapagosterastal":
                forme = dex.species["terapagosstellar"]
            elif self.species.id.startswith("ogerpon") and tera_type in _EMBODIED_STAT:
                stat, self.ability_id = _EMBODIED_STAT[tera_type], ""
                self.boosts = self.boosts | {stat: min(6, self.boosts.get(stat, 0) + 1)}
        if forme:
            self.species, self.ability_id = forme, forme.abilities[0]
        return forme

    def _if_working(self, passive: Passive) -> Passive:
        mon = self.mon
        for condition in passive.when:
            if (
                condition in (self.weather, self.terrain)
                or condition in mon.volatiles
                or self.species.id.startswith(condition)
                or (condition == "full HP" and self.hp == 1)
                or (condition == "low HP" and self.hp <= 1 / 3)
                or (condition == "status" and mon.status != "")
                or (condition == "item lost" and mon.lost_item and not mon.item)
                or (condition == "can evolve" and mon.base.can_evolve)
            ):
                return passive
        return NO_EFFECT if passive.when else passive

    def _is_grounded(self) -> bool:
        volatiles = self.mon.volatiles
        is_held_down = "smackdown" in volatiles or "ingrain" in volatiles
        if self.scene.gravity or is_held_down or self.has("grounded"):
            return True
        return not ("Flying" in self.types or self.has("floats") or "magnetrise" in volatiles)

    def _stat_factors(self) -> Factors:
        mon, ability, weather = self.mon, self.ability, self.weather
        factors: Factors = {}
        _multiply(factors, ability.stats)
        _multiply(factors, self.item.stats)
        if stat := self.paradox_stat:
            _multiply(factors, {stat: 1.5 if stat == "spe" else 1.3})
        if weather == SAND and "Rock" in self.types:
            _multiply(factors, {"spd": 1.5})
        elif weather == SNOW and "Ice" in self.types:
            _multiply(factors, {"def": 1.5})
        if mon.status == "par" and "slowing" not in ability.immune:
            _multiply(factors, {"spe": 0.5})
        if "tailwind" in self.side.conditions:
            _multiply(factors, {"spe": 2.0})
        for ruin in self.scene.ruins:
            if ruin is not ability:
                _multiply(factors, ruin.others_stats)
        return factors

    def _paradox_stat(self) -> str:
        mon = self.mon
        if mon.paradox_stat and mon.lost_item:  # Booster Energy needs no weather or terrain.
            return mon.paradox_stat
        is_triggered = self.ability.paradox in (self.weather, self.terrain)
        if mon.transformed or not (is_triggered or self.has("triggers paradox")):
            return ""
        boosted = {stat: self.stats[stat] * STAGES[self.boosts.get(stat, 0)] for stat in STATS[1:]}
        return mon.paradox_stat or max(boosted, key=boosted.__getitem__)

    def _now(self, stat: str) -> float:
        value = float(self.stats[stat])
        if self.factors:
            value *= self.factors.get(stat, 1.0)
        return value * STAGES[self.boosts.get(stat, 0)] if self.boosts else value

    def _hit_rate(self) -> float:
        if "commanding" in self.mon.volatiles:
            return 0.0
        if self.has("always hits") or "glaiverush" in self.mon.volatiles:
            return SURE_HIT
        stage = self.boosts.get("evasion", 0)
        return self.ability.hit_rate * self.item.hit_rate * accuracy_factor(-stage)

    def _traits(self, auras: tuple[str, ...]) -> Traits:
        mon = self.mon
        return Traits(
            self.scene.dex,
            self.species,
            self.types,
            (*self.base_types, mon.added_type) if mon.added_type else self.base_types,
            self.tera_type,
            mon.stellar_spent,
            self.ability,
            self.ally_ability if self.ally_ability.ally_power else NO_EFFECT,
            self.item,
            self.item_id,
            self.grounded,
            self.ability.own_weather or self.weather,
            self.terrain,
            self.scene.gravity,
            auras,
            self.scene.aura_factor,
            tuple(mon.volatiles),
            mon.status == "brn",
            self.boosts.get("accuracy", 0),
            bool(self.tera_type) and self.attack > self.special_attack,
        )

    def _defence(self) -> Defence:
        conditions, item = self.side.conditions, self.item
        return Defence(
            self.scene.dex,
            self.types,
            bool(self.tera_type),
            self.grounded,
            self.ability,
            self.is_breakable,
            item if item.takes or item.flags else NO_EFFECT,
            self.ally_ability if self.ally_ability.ally_takes else NO_EFFECT,
            self.terrain == "psychicterrain" and self.grounded,
            tuple([name for name in SCREENS if name in conditions]) if conditions else (),
            "glaiverush" in self.mon.volatiles,
        )


def _multiply(factors: Factors, more: Factors) -> None:
    if more:
        for stat, factor in more.items():
            factors[stat] = factors.get(stat, 1.0) * factor


def accuracy_factor(stage: int) -> float:
    return (3 + max(stage, 0)) / (3 - min(stage, 0))
