"""What an ability or an item does, as data. Showdown keeps this as code."""

from dataclasses import dataclass, field
from typing import Final, Literal, TypeAlias

SUN: Final = "sunnyday"
RAIN: Final = "raindance"
SAND: Final = "sandstorm"
SNOW: Final = "snowscape"

Boosts: TypeAlias = dict[str, int]
Factors: TypeAlias = dict[str, float]
"""Multipliers by stat, or by tag. A move's tags are its id, type, category and Showdown's flags,
plus any of these that apply: `attack`, `ally attack`, `critical`, `ohko`, `prankster`, `priority`,
`recoil`, `secondary`, `spread`, `resisted`, `super effective` and `super effective <Type>`."""
Flag: TypeAlias = Literal[
    "always hits",  # Moves by its holder and at its holder.
    "blocks berries",
    "clears field",
    "clears screens",
    "floats",
    "grounded",
    "hits ghosts",
    "hits twice",
    "ignores abilities",
    "ignores boosts",
    "ignores burn",
    "ignores protection",
    "ignores redirection",
    "ignores screens",  # And substitutes.
    "loses immunities",
    "protects ability",
    "removes secondaries",
    "resists all",
    "restores stats",
    "reverses auras",
    "skips charging",
    "survives at full HP",
    "suppresses weather",
    "takes move's type",
    "triggers paradox",
    "welcomes hits",  # Being hit benefits its holder in a way that no other field describes.
]


@dataclass(frozen=True, slots=True, eq=False)
class Passive:
    when: tuple[str, ...] = ()
    """It works only if one of these holds: a weather, a terrain, a volatile, the start of the
    holder's species id, `full HP`, `low HP`, `status`, `item lost` or `can evolve`."""
    flags: tuple[Flag, ...] = ()

    # On entering the field, or on Mega Evolving.
    weather: str = ""
    terrain: str = ""
    entry_forme: str = ""
    intimidates: bool = False
    entry_boosts: Boosts = field(default_factory=dict)
    heals_ally: float = 0.0

    # Stats.
    stats: Factors = field(default_factory=dict)
    others_stats: Factors = field(default_factory=dict)
    paradox: str = ""
    """The weather or terrain that raises its best stat."""
    weight: float = 1.0
    boost_factor: int = 1
    keeps_stats: tuple[str, ...] = ()
    """Stats that other Pokémon cannot lower."""
    when_lowered: Boosts = field(default_factory=dict)
    when_hit: dict[str, Boosts] = field(default_factory=dict)
    """Boosts that its holder gets when hit, by the move's tag."""
    after_knock_out: Boosts = field(default_factory=dict)

    # Its holder's moves.
    power: Factors = field(default_factory=dict)
    weak_power: float = 1.0
    """The power multiplier for moves with a power of 60 or less."""
    ally_power: Factors = field(default_factory=dict)
    aura: str = ""
    damage: Factors = field(default_factory=dict)
    accuracy: Factors = field(default_factory=dict)
    priority: dict[str, int] = field(default_factory=dict)
    moves_last: tuple[str, ...] = ()
    """Moves with these tags go last among those of their priority."""
    retypes: tuple[str, str, float] | None = None
    """(tag, type, multiplier): moves with the tag take that type and power multiplier."""
    same_type_bonus: float = 1.5
    hits: float = 3.1
    """The mean number of hits of a move that hits two to five times."""
    own_weather: str = ""
    hp_cost: float = 0.0

    # Moves at its holder.
    takes: Factors = field(default_factory=dict)
    ally_takes: Factors = field(default_factory=dict)
    hit_rate: float = 1.0
    draws: str = ""
    """It redirects single-target moves of this type to its holder."""
    immune: tuple[str, ...] = ()
    """What its holder is immune to: statuses, volatiles, weathers, `intimidate`, `recoil`,
    `secondary` and `slowing` (from paralysis)."""
    team_immune: tuple[str, ...] = ()
    protects_type: str = ""
    """Its holder and its ally, if of this type, get no status or stat drop from others."""
    contact_damage: float = 0.0

    # Healing, as fractions of its holder's max HP.
    residual_heal: float = 0.0
    half_hp_heal: float = 0.0


NO_EFFECT: Final = Passive()


def factor_for(factors: Factors, tags: frozenset[str]) -> float:
    product = 1.0
    for tag, factor in factors.items():
        if tag in tags:
            product *= factor
    return product
