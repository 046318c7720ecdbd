"""Patches poke-env to cache constant values that it would otherwise recompute on every use.

Its players' choices are unchanged. The patch applies to the whole process.
"""

import functools
from collections.abc import Callable
from typing import Any

from poke_env.battle import Move, Pokemon, PokemonType, Target

_FIXED_BY_ID = ("entry", "type", "category", "accuracy", "expected_hits", "non_ghost_target")


@functools.cache
def install() -> None:
    for name in _FIXED_BY_ID:
        setattr(Move, name, _remembered(getattr(Move, name).fget))
    for owner, name in ((Target, "from_showdown_message"), (PokemonType, "from_name")):
        setattr(owner, name, staticmethod(functools.cache(getattr(owner, name))))
    Pokemon.damage_multiplier = _remembered_multiplier(Pokemon.damage_multiplier)  # type: ignore[assignment,method-assign]


def _remembered(work_out: Callable[[Move], Any]) -> property:
    known: dict[tuple[str, int], Any] = {}

    def get(move: Move) -> Any:
        try:
            return known[move._id, move._gen]
        except KeyError:
            return known.setdefault((move._id, move._gen), work_out(move))

    return property(get)


def _remembered_multiplier(
    work_out: Callable[[Pokemon, PokemonType], float],
) -> Callable[[Pokemon, PokemonType | Move], float]:
    known: dict[tuple[int, ...], float] = {}

    def damage_multiplier(mon: Pokemon, attack: PokemonType | Move) -> float:
        kind = attack.type if isinstance(attack, Move) else attack
        key = id(kind), id(mon.type_1), id(mon.type_2), mon._gen  # An enum's own hash is slow.
        if key not in known:
            known[key] = work_out(mon, kind)
        return known[key]

    return damage_multiplier
