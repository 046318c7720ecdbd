"""A team as it is written, and the fields of a set under the names that people give them."""

import re
from dataclasses import dataclass, field
from typing import Any

from vgc_rl.config import to_id
from vgc_rl.teams.spreads import read_spread

TEAM_SIZE = 6
MOVES = 4
MAX_TEAMS = 20_000

PokemonSet = dict[str, Any]
"""A set in Showdown's JSON layout, with the extra keys listed in `showdown/js/written-set.js`."""

_NAMES = {
    "ability": "ability trait",
    "item": "item helditem",
    "nature": "nature statalignment alignment",
    "teraType": "teratype tera",
    "gender": "gender sex",
    "forme": "forme form",
    "level": "level",
    "shiny": "shiny",
    "evs": "evs ev sps sp statpoints points spread evspread",
    "ivs": "ivs iv",
    "moves": "moves moveset attacks move1 move2 move3 move4",
}
FIELDS = {name: key for key, names in _NAMES.items() for name in names.split()}
"""Maps the id of a paste's label or a JSON key to the `PokemonSet` key."""
COSMETIC = frozenset(
    "ball pokeball mark marks ribbon ribbons nickname happiness friendship hiddenpower hptype "
    "dynamaxlevel gigantamax size scale height weight alpha language ot originaltrainer tid sid "
    "format note notes author source rental rentalcode replica replicacode teamid "
    "http https".split()
)
GENDERS = {"m": "M", "male": "M", "♂": "M", "f": "F", "female": "F", "♀": "F"}

_NOTHING = ("", "none", "noitem", "nothing", "na", "n", "genderless", "unknown", "random")
_NATURE_HINT = re.compile(r"\s*(?:nature)?\s*(?:[(\[].*|[+-].*)?$", re.IGNORECASE)


@dataclass
class TeamText:
    """One team as written, not yet validated."""

    name: str = ""
    format: str = ""
    """The format that a backup files it under."""
    in_backup: bool = False
    sets: list[PokemonSet] = field(default_factory=list)
    packed: str = ""
    problem: str = ""
    """Why it could not be read."""
    is_only_names: bool = False
    """Whether the text is only a list of names, and so may not be a team at all."""

    def itemless(self) -> list[int]:
        """Returns the indices of the sets that explicitly have no item."""
        return [place for place, pokemon in enumerate(self.sets) if pokemon.get("item") == ""]


def read_field(pokemon: PokemonSet, key: str, text: str) -> None:
    """Add one field to a set. A `ValueError`'s text is a predicate; the caller adds the subject."""
    if key == "moves":
        pokemon["moves"] += filter(None, map(str.strip, re.split(r"[/,]", text)))
    elif key in ("evs", "ivs"):
        spread, nature = read_spread(text)
        _set_once(pokemon, key, spread)
        _set_once(pokemon, "nature", nature)
    elif key == "level":
        if not text.isdecimal() or len(text) > 4:
            raise ValueError("needs a whole number")
        _set_once(pokemon, key, int(text))
    elif key == "shiny":  # Some event moves are legal only with it.
        pokemon[key] = to_id(text) in ("yes", "true")
    elif text.isascii() and to_id(text) in _NOTHING:
        pokemon.setdefault(key, "")
    elif key == "gender":
        if text.lower() not in GENDERS:
            raise ValueError("is not a gender")
        _set_once(pokemon, key, GENDERS[text.lower()])
    else:
        _set_once(pokemon, key, _NATURE_HINT.sub("", text) or text if key == "nature" else text)


def _set_once(pokemon: PokemonSet, key: str, value: object) -> None:
    if not value:
        return
    if pokemon.get(key) and str(pokemon[key]).lower() != str(value).lower():
        raise ValueError("repeats what the set already gives")
    pokemon[key] = value
