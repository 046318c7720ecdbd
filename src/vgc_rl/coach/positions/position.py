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
    "twoturnmove": "charging",
    "yawn": "drowsy",
}
WEATHERS = {"raindance": "Rain", "sunnyday": "Sun", "sandstorm": "Sand", "snowscape": "Snow"}
ON_FIELD, BENCHED, FAINTED = ">", "", "fainted"
IN_THE_BACK, NOT_SEEN = "in the back", "not seen"
"""Neither kind has been on the field. Only `IN_THE_BACK` is known to have been brought."""


@dataclass
class StatedPokemon:
    line: int
    set: PokemonSet
    """The parts of the set that the file gives."""
    where: str = BENCHED
    hp: int = 100
    status: str = ""
    status_turns: int = 0
    has_gimmick: bool = False
    """Whether it has Mega Evolved or Terastallized."""
    has_used_item: bool = False
    times_hit: int = 0

    # The remaining fields apply only to a Pokémon on the field.
    is_just_in: bool = False
    last_move: str = ""
    boosts: dict[str, int] = field(default_factory=dict)
    volatiles: dict[str, int | None] = field(default_factory=dict)
    """Each volatile status, with its turns left if the file gives them."""
    perish_count: int = 0

    @property
    def was_seen(self) -> bool:
        return self.where not in (IN_THE_BACK, NOT_SEEN)


@dataclass
class StatedSide:
    conditions: dict[str, int]
    """Each side condition's turns left, or its layers for an entry hazard."""
    pokemon: list[StatedPokemon] = field(default_factory=list)


@dataclass
class StatedPosition:
    turn: int
    open_sheets: bool
    effects: dict[str, int]
    """Each weather, terrain or other field effect, with its turns left."""
    sides: tuple[StatedSide, StatedSide]
    """The user's side, then the foe's."""
