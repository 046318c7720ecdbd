"""What a position file states, and the words that it uses."""

from dataclasses import dataclass, field

from vgc_rl.teams.written import PokemonSet

VOLATILES = {
    "confusion": "confused",
    "encore": "encored",
    "leechseed": "seeded",
    "mustrecharge": "must recharge",
    "substitute": "behind a substitute",
    "taunt": "taunted",
    "yawn": "drowsy",
}
WEATHERS = {"raindance": "Rain", "sunnyday": "Sun", "sandstorm": "Sand", "snowscape": "Snow"}
ON_FIELD, BENCHED, FAINTED = ">", "", "fainted"
IN_THE_BACK, NOT_SEEN = "in the back", "not seen"
"""Both have yet to come in. Only the first is known to have been brought."""


@dataclass
class StatedPokemon:
    line: int
    set: PokemonSet
    """As far as it is given."""
    where: str = BENCHED
    hp: int = 100
    status: str = ""
    status_turns: int = 0
    has_gimmick: bool = False
    """It has Mega Evolved or Terastallized."""
    has_used_item: bool = False
    times_hit: int = 0

    # The rest holds only on the field.
    is_just_in: bool = False
    last_move: str = ""
    boosts: dict[str, int] = field(default_factory=dict)
    volatiles: dict[str, int | None] = field(default_factory=dict)
    """With the turns left, if they are given."""
    perish_count: int = 0

    @property
    def was_seen(self) -> bool:
        return self.where not in (IN_THE_BACK, NOT_SEEN)


@dataclass
class StatedSide:
    conditions: dict[str, int]
    """Turns left, or layers for entry hazards."""
    pokemon: list[StatedPokemon] = field(default_factory=list)


@dataclass
class StatedPosition:
    turn: int
    open_sheets: bool
    effects: dict[str, int]
    """Of the whole field, with the turns left."""
    sides: tuple[StatedSide, StatedSide]
    """The user's first."""
