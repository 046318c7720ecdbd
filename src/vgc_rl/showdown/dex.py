"""A format's game data, read from Showdown as the single source of truth."""

from dataclasses import dataclass
from typing import Any, Final

from vgc_rl.config import single_games, without_rules
from vgc_rl.errors import UserError
from vgc_rl.showdown.package import Package
from vgc_rl.showdown.process import Showdown

STATS: Final = ("hp", "atk", "def", "spa", "spd", "spe")
BOOSTS: Final = (*STATS[1:], "accuracy", "evasion")
TRANSFORMED_PP: Final = 5


@dataclass(frozen=True, slots=True, eq=False)
class Species:
    id: str
    name: str
    number: int
    """The Pokédex number, which is shared by all formes and unique within a team."""
    types: tuple[str, ...]
    base_stats: dict[str, int]
    abilities: tuple[str, ...]
    weight: float
    can_evolve: bool
    is_mega: bool


@dataclass(frozen=True, slots=True, eq=False)
class Move:
    id: str
    name: str
    type: str
    category: str
    power: int
    accuracy: float
    never_misses: bool
    pp: int
    base_pp: int
    """The move's PP without PP Ups."""
    priority: int
    target: str
    flags: frozenset[str]
    hits: float
    drain: float
    recoil: float
    heal: float
    has_secondary: bool
    effect_chance: float
    """The chance of `status`, `volatile` and `target_boosts`."""
    status: str
    volatile: str
    self_volatile: str
    target_boosts: dict[str, int]
    self_boosts: dict[str, int]
    side_condition: str
    field_effect: str
    weather: str
    tracks_target: bool
    breaks_protection: bool
    protects: bool
    switches_user: bool
    switches_target: bool
    faints_user: bool
    always_crits: bool
    one_hit_ko: bool
    ignores_ability: bool
    ignores_boosts: bool
    attack_stat: str
    defence_stat: str


@dataclass(frozen=True, slots=True, eq=False)
class Item:
    id: str
    megas: dict[str, str]
    """The Mega forme that this stone gives, by species."""
    boosted_type: str
    resisted_type: str
    is_fixed: bool
    """Whether the item cannot be removed from the species that it is made for."""
    fling_power: int


NO_ITEM: Final = Item("", {}, "", "", is_fixed=False, fling_power=0)


class Dex:
    def __init__(self, format_id: str, tables: dict[str, Any], package: Package) -> None:
        self.format, self.package = format_id, package
        self.server_format: str = tables["server_format"]
        """The format string to send to a Showdown server."""
        self.is_champions: bool = tables["is_champions"]
        self.species: dict[str, Species] = {}
        for row in tables["species"]:
            cosmetic_formes = row.pop("cosmetic_formes")
            row["types"], row["abilities"] = tuple(row["types"]), tuple(row["abilities"])
            row["base_stats"] = dict(zip(STATS, row["base_stats"], strict=True))
            species = Species(**row)
            for species_id in (species.id, *cosmetic_formes):
                self.species.setdefault(species_id, species)
        self.moves = {
            row["id"]: Move(**row | {"flags": frozenset(row["flags"])}) for row in tables["moves"]
        }
        self.items = {"": NO_ITEM} | {row["id"]: Item(**row) for row in tables["items"]}
        self.abilities: list[str] = tables["abilities"]
        self.names: dict[str, str] = tables["names"]
        """The display names of abilities and items, by id."""
        self.breakable_abilities = frozenset(tables["breakable_abilities"])
        self.unsuppressable_abilities = frozenset(tables["unsuppressable_abilities"])
        self.unpassable = frozenset(tables["unpassable"])
        """Volatiles that Baton Pass leaves behind."""
        self.natures: dict[str, list[str]] = tables["natures"]
        """The stat that each nature raises and the stat that it lowers, by id."""
        self._chart: dict[str, dict[str, float]] = tables["type_chart"]
        self._weaknesses: dict[tuple[str, ...], dict[str, float]] = {}

    def __deepcopy__(self, memo: object) -> "Dex":
        """Returns `self`: a dex never changes, and caches are keyed on its identity."""
        return self

    def full_pp(self, move: str, transformed: bool = False) -> int:
        return min(TRANSFORMED_PP, self.moves[move].pp) if transformed else self.moves[move].pp

    def weaknesses(self, types: tuple[str, ...]) -> dict[str, float]:
        """The damage multiplier of each attacking type against `types`."""
        if types not in self._weaknesses:
            row = dict.fromkeys([*self._chart, "???"], 1.0)
            for defending in types:
                for attacking, multiplier in self._chart.get(defending, {}).items():
                    row[attacking] *= multiplier
            self._weaknesses[types] = row
        return self._weaknesses[types]


_loaded: dict[tuple[str, str], Dex] = {}


def load_dex(showdown: Showdown, format_id: str) -> Dex:
    key = showdown.package.version, format_id
    if key not in _loaded:
        tables = showdown.call("dexTables", format=format_id)
        _loaded[key] = Dex(format_id, tables, showdown.package)
    return _loaded[key]


def load_vgc_dex(showdown: Showdown, format_id: str) -> Dex:
    """Validates a user's format and loads its dex. A best-of-three uses its single-game dex."""
    require_vgc_format(showdown, format_id)
    return load_dex(showdown, single_games(format_id))


def require_vgc_format(showdown: Showdown, format_id: str) -> str:
    """Checks that the format is a playable VGC format, and returns the server's name for it."""
    formats = showdown.call("vgcFormats")
    if without_rules(format_id) not in formats:
        listing = "".join(f"\n  {known:<30}{name}" for known, name in formats.items())
        raise UserError(
            f"format={format_id} is not a Gen 9 VGC format of Showdown "
            f"{showdown.package.version}. These are:{listing}"
        )
    verdict: dict[str, str] = showdown.call("checkFormat", format=format_id)
    if "problem" in verdict:
        raise UserError(f"format={format_id} cannot be played. {verdict['problem']}")
    return verdict["name"]
