"""Fills in what a written team leaves out, from usage statistics."""

import random
from collections.abc import Collection

from vgc_rl.config import to_id
from vgc_rl.showdown.dex import STATS, Dex, Species
from vgc_rl.teams.usage import Moveset, Usage
from vgc_rl.teams.written import PokemonSet

PARTS = ("items", "abilities", "moves", "Tera types", "stat points", "EVs", "natures")
"""The parts of a set that may be filled in, in the order in which the warning lists them."""

_MEANT_AS_NO_POINTS = ("hardy", "docile", "bashful", "quirky")
"""Neutral natures that, in Champions, mark a set as deliberately having no stat points."""


def complete_team(
    usage: Usage,
    sets: list[PokemonSet],
    itemless: Collection[int] = (),
    rng: random.Random | None = None,
) -> set[str]:
    """Fills in `sets` (in the dex's spelling) in place, and returns which `PARTS` were missing.

    A set with an ability and a move counts as complete, except for its spread. `itemless` holds
    the indices of the sets that explicitly have no item.
    """
    dex, filled = usage.dex, set[str]()
    members = [(place, pokemon, _species(dex, pokemon)) for place, pokemon in enumerate(sets)]
    # The species that depend most on their usual item get an item first.
    for place, pokemon, species in sorted(members, key=lambda m: -_loyalty(usage, m[2])):
        if not (pokemon["ability"] and pokemon["moves"]):
            held = {to_id(other["item"]) for other in sets} - {""}
            filled |= _complete_set(usage, pokemon, species, held, place in itemless, rng)
        filled |= _complete_spread(usage, pokemon, species, rng)
    return filled


def blank_set(species: str) -> PokemonSet:
    fields = dict.fromkeys(("item", "ability", "nature", "teraType"), "")
    return {"species": species, **fields, "moves": [], "evs": {}}


def _species(dex: Dex, pokemon: PokemonSet) -> Species:
    """Returns the set's species. An incomplete Mega set becomes its base species with the stone."""
    species = dex.species[to_id(pokemon["species"])]
    if species.is_mega and not (pokemon["ability"] and pokemon["moves"]):
        for item in dex.items.values():
            for base, mega in item.megas.items():
                if mega == species.id:
                    pokemon["item"] = pokemon["item"] or dex.names[item.id]
                    pokemon["species"] = dex.species[base].name
                    return dex.species[base]
    return species


def _loyalty(usage: Usage, species: Species) -> float:
    """Returns the share of the species' sets that hold its commonest item."""
    known = usage.of(species.id)
    sets = known.sets if known else {}
    held = (sum(n for other, n in sets.items() if other.item == each.item) for each in sets)
    return max(held, default=0) / (sum(sets.values()) or 1)


def _moveset(pokemon: PokemonSet) -> Moveset:
    item, ability, nature = (to_id(pokemon[key]) or None for key in ("item", "ability", "nature"))
    moves = tuple(map(to_id, pokemon["moves"]))
    return Moveset(item, ability, nature, pokemon["teraType"] or None, moves)


def _complete_set(
    usage: Usage,
    pokemon: PokemonSet,
    species: Species,
    held: set[str],
    is_itemless: bool,
    rng: random.Random | None,
) -> set[str]:
    known = _moveset(pokemon)._replace(item="") if is_itemless else _moveset(pokemon)
    whole = usage.complete(species.id, known, held, rng)
    missing = {
        "items": ("item", whole.item),
        "abilities": ("ability", whole.ability),
        "Tera types": ("teraType", whole.tera_type),
    }
    found = {part: entry for part, entry in missing.items() if entry[1] and not pokemon[entry[0]]}
    pokemon.update(found.values())
    pokemon["moves"] += whole.moves[len(known.moves) :]
    return {*found, *(["moves"] if whole.moves != known.moves else [])}


def _complete_spread(
    usage: Usage, pokemon: PokemonSet, species: Species, rng: random.Random | None
) -> set[str]:
    """Fills in a missing spread. If the statistics have none, `typical-spread.js` adds one."""
    is_champions, known = usage.dex.is_champions, _moveset(pokemon)
    if any(pokemon["evs"].values()) or (is_champions and known.nature in _MEANT_AS_NO_POINTS):
        return set()
    nature = known.nature or usage.complete(species.id, known, rng=rng).nature
    points = usage.spread(species.id, nature, rng)
    if not points:
        return set()
    pokemon["nature"] = pokemon["nature"] or nature
    pokemon["evs"] = dict(zip(STATS, points, strict=True))
    return {"stat points" if is_champions else "EVs", *([] if known.nature else ["natures"])}
