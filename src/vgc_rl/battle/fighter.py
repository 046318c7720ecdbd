"""A Pokémon as the damage formula sees it: stats, types and effects, with the field applied."""

from typing import Final

from vgc_rl.battle import modifiers
from vgc_rl.battle.defence import Defence, multipliers_of
from vgc_rl.battle.modifiers import RAIN, SUN
from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.battle.stats import stats_of
from vgc_rl.battle.traits import Traits
from vgc_rl.showdown.dex import Dex, Species

STAGES: Final = {stage: (2 + max(stage, 0)) / (2 - min(stage, 0)) for stage in range(-6, 7)}
WEATHER_ABILITIES: Final = {
    "drought": "sunnyday",
    "drizzle": "raindance",
    "sandstream": "sandstorm",
    "snowwarning": "snowscape",
}

_ITEM_STATS: Final = {
    "choiceband": ("atk", 1.5),
    "choicespecs": ("spa", 1.5),
    "choicescarf": ("spe", 1.5),
    "assaultvest": ("spd", 1.5),
    "ironball": ("spe", 0.5),
    **{f"power{part}": ("spe", 0.5) for part in ("anklet", "band", "belt", "bracer", "lens")},
}
_ABILITY_STATS: Final = {
    "hugepower": ("atk", 2.0),
    "purepower": ("atk", 2.0),
    "hustle": ("atk", 1.5),
    "gorillatactics": ("atk", 1.5),
    "furcoat": ("def", 2.0),
}
_FIELD_STATS: Final = {
    **{("chlorophyll", sun): ("spe", 2.0) for sun in SUN},
    **{("solarpower", sun): ("spa", 1.5) for sun in SUN},
    **{("orichalcumpulse", sun): ("atk", 4 / 3) for sun in SUN},
    **{("swiftswim", rain): ("spe", 2.0) for rain in RAIN},
    ("sandrush", "sandstorm"): ("spe", 2.0),
    ("slushrush", "snowscape"): ("spe", 2.0),
    ("surgesurfer", "electricterrain"): ("spe", 2.0),
    ("hadronengine", "electricterrain"): ("spa", 4 / 3),
    ("grasspelt", "grassyterrain"): ("def", 1.5),
}
_FIELD_ABILITIES: Final = frozenset(ability for ability, _ in _FIELD_STATS)
_STATUS_STATS: Final = {"guts": "atk", "marvelscale": "def", "quickfeet": "spe"}
_RUINS: Final = (
    ("swordofruin", "def"),
    ("beadsofruin", "spd"),
    ("tabletsofruin", "atk"),
    ("vesselofruin", "spa"),
)
_AURAS: Final = (("fairyaura", "Fairy"), ("darkaura", "Dark"))
_UNNERVING: Final = ("unnerve", "asoneglastrier", "asonespectrier")
_EMBODIED_STAT: Final = {"Grass": "spe", "Fire": "atk", "Water": "spd", "Rock": "def"}


class Scene:
    """What acts on every Pokémon at once."""

    def __init__(self, state: BattleState) -> None:
        self.state, self.dex = state, state.dex
        self.abilities = {mon: state.working_ability(mon) for mon in state.standing()}
        present = set(self.abilities.values())
        self.weather = "" if present & {"airlock", "cloudnine"} else state.weather
        self.terrain = state.terrain
        self.gravity = "gravity" in state.turns_left
        self.trick_room = "trickroom" in state.turns_left
        self.ruins = [(ruin, stat) for ruin, stat in _RUINS if ruin in present]
        aura = 0.75 if "aurabreak" in present else 4 / 3
        self.auras = tuple((kind, aura) for name, kind in _AURAS if name in present)
        self.unnerving = [mon for mon, name in self.abilities.items() if name in _UNNERVING]


def mega_forme(dex: Dex, mon: Pokemon) -> Species | None:
    forme = dex.items[mon.item or ""].megas.get(mon.base.id)
    return dex.species[forme] if forme and not mon.transformed else None


class Fighter:
    """With `gimmick`, the Pokémon as it would be after Mega Evolving or Terastallizing."""

    def __init__(self, scene: Scene, side: Side, mon: Pokemon, gimmick: bool = False) -> None:
        state, dex = scene.state, scene.dex
        self.mon, self.side, self.hp, self.boosts = mon, side, mon.hp, mon.boosts
        self.is_active = mon in scene.abilities
        self.species, self.base_types, self.types = mon.species, mon.types, mon.current_types
        self.ability = scene.abilities[mon] if self.is_active else mon.ability or ""
        self.item = state.working_item(mon)
        self.tera_type = (mon.tera_type or "") if mon.terastallized else ""
        self.weather = scene.weather
        forme = self._use_gimmick(dex) if gimmick else None
        if forme or not self.is_active:  # It brings its weather with it.
            self.weather = WEATHER_ABILITIES.get(self.ability, self.weather)
        if self.item == "utilityumbrella" and self.weather in SUN + RAIN:
            self.weather = ""
        self.stats = stats_of(dex, mon, forme)
        self.max_hp = self.stats["hp"]
        self.uses_gimmick, self.is_disguised = gimmick, self.species.id == "mimikyu"
        self.has_substitute = "substitute" in mon.volatiles
        self.grounded = self._is_grounded(scene)
        self.factors = self._stat_factors(scene)
        self.attack, self.special_attack = self._now("atk"), self._now("spa")
        """These, and the next, are with boosts, item, ability and field."""
        self.bulk, self.special_bulk = self._now("def"), self._now("spd")
        self.speed = self._now("spe")
        ally_ability = ""
        for ally in side.active:
            if self.is_active and ally and ally is not mon:
                ally_ability = scene.abilities.get(ally, "")
        self.traits = self._traits(scene, ally_ability)
        self.defence = self._defence(scene, ally_ability)
        self.multipliers = multipliers_of(self.defence)

    @property
    def can_flinch(self) -> bool:
        return self.ability not in ("innerfocus", "shielddust") and self.item != "covertcloak"

    @property
    def holds_on(self) -> bool:
        """Whether it survives any single hit."""
        return self.hp == 1 and (self.item == "focussash" or self.ability == "sturdy")

    @property
    def weight(self) -> float:
        factor = {"heavymetal": 2.0, "lightmetal": 0.5}.get(self.ability, 1.0)
        return self.species.weight * factor * (0.5 if self.item == "floatstone" else 1.0)

    def _now(self, stat: str) -> float:
        value = float(self.stats[stat])
        if self.factors:
            value *= self.factors.get(stat, 1.0)
        return value * STAGES[self.boosts.get(stat, 0)] if self.boosts else value

    def _traits(self, scene: Scene, ally_ability: str) -> Traits:
        mon, ability, hp = self.mon, self.ability, self.hp
        in_a_pinch = hp <= 1 / 3 and ability in modifiers.PINCH_TYPES
        return Traits(
            scene.dex,
            self.species,
            self.types,
            (*self.base_types, mon.added_type) if mon.added_type else self.base_types,
            self.tera_type,
            ability,
            ally_ability if ally_ability in modifiers.ALLY_BOOSTS else "",
            self.item,
            self.grounded,
            self.weather,
            scene.terrain,
            scene.gravity,
            scene.auras,
            tuple(mon.volatiles),
            mon.status == "brn",
            in_a_pinch or (hp == 1 and ability in modifiers.NEED_FULL_HP),
            mon.has_acted,
            self.boosts.get("accuracy", 0),
            bool(self.tera_type) and self.attack > self.special_attack,
        )

    def _defence(self, scene: Scene, ally_ability: str) -> Defence:
        item, conditions = self.item, self.side.conditions
        if scene.dex.items[item].resisted_type:
            item_counts = all(mon in self.side.active for mon in scene.unnerving)
        else:
            item_counts = item in ("ringtarget", "abilityshield")
        return Defence(
            scene.dex,
            self.types,
            bool(self.tera_type),
            self.grounded,
            self.ability,
            item if item_counts else "",
            self.traits.ability_is_primed,
            ally_ability == "friendguard",
            self.ability in modifiers.PRIORITY_BLOCKERS
            or ally_ability in modifiers.PRIORITY_BLOCKERS
            or (scene.terrain == "psychicterrain" and self.grounded),
            tuple(name for name in modifiers.SCREENS if name in conditions) if conditions else (),
            "glaiverush" in self.mon.volatiles,
        )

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
                stat = _EMBODIED_STAT[tera_type]
                self.boosts = self.boosts | {stat: min(6, self.boosts.get(stat, 0) + 1)}
        if forme:
            self.species, self.ability = forme, forme.abilities[0]
        return forme

    def _is_grounded(self, scene: Scene) -> bool:
        volatiles = self.mon.volatiles
        if (
            scene.gravity
            or self.item == "ironball"
            or "smackdown" in volatiles
            or "ingrain" in volatiles
        ):
            return True
        return not (
            "Flying" in self.types
            or self.ability in modifiers.FLOATING
            or self.item == "airballoon"
            or "magnetrise" in volatiles
        )

    def _stat_factors(self, scene: Scene) -> dict[str, float]:
        mon, ability, item, weather = self.mon, self.ability, self.item, self.weather
        effects: list[tuple[str, float]] = []
        if item in _ITEM_STATS:
            effects.append(_ITEM_STATS[item])
        if ability in _ABILITY_STATS:
            effects.append(_ABILITY_STATS[ability])
        if ability in _FIELD_ABILITIES:
            for condition in (weather, scene.terrain):
                if effect := _FIELD_STATS.get((ability, condition)):
                    effects.append(effect)
        if mon.status and ability in _STATUS_STATS:
            effects.append((_STATUS_STATS[ability], 1.5))
        elif ability == "unburden" and mon.lost_item and not mon.item:
            effects.append(("spe", 2.0))
        elif mon.paradox_stat and ability:
            effects.append((mon.paradox_stat, 1.5 if mon.paradox_stat == "spe" else 1.3))
        elif "slowstart" in mon.volatiles:
            effects += [("atk", 0.5), ("spe", 0.5)]
        if item == "eviolite" and mon.base.can_evolve:
            effects += [("def", 1.5), ("spd", 1.5)]
        elif item == "lightball" and mon.base.id.startswith("pikachu"):
            effects += [("atk", 2.0), ("spa", 2.0)]
        if weather == "sandstorm" and "Rock" in self.types:
            effects.append(("spd", 1.5))
        elif weather == "snowscape" and "Ice" in self.types:
            effects.append(("def", 1.5))
        if mon.status == "par" and ability != "quickfeet":
            effects.append(("spe", 0.5))
        if "tailwind" in self.side.conditions:
            effects.append(("spe", 2.0))
        for ruin, stat in scene.ruins:
            if ruin != ability:
                effects.append((stat, 0.75))
        factors: dict[str, float] = {}
        for stat, factor in effects:
            factors[stat] = factors.get(stat, 1.0) * factor
        return factors
