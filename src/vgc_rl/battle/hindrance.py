"""How likely a Pokémon is to get its move off. Champions softened each of these statuses."""

from typing import Final

from vgc_rl.battle.state import Pokemon
from vgc_rl.showdown.dex import Dex, Move

LONGEST_FREEZE: Final = 3
"""In Champions, counting the turn on which it thaws."""
_USED_ASLEEP: Final = ("sleeptalk", "snore")


def turns_to_waking(dex: Dex, mon: Pokemon) -> list[int]:
    """All equally likely. At 1, it wakes in time for its next move."""
    lengths = (2, 3, 3) if dex.is_champions else (2, 3, 4)
    return [length - mon.status_turns for length in lengths if length > mon.status_turns] or [1]


def chance_to_act(dex: Dex, mon: Pokemon, move: Move) -> float:
    if "mustrecharge" in mon.volatiles:
        return 0.0
    if mon.status == "slp":
        turns = turns_to_waking(dex, mon)
        wakes = turns.count(1) / len(turns)
        return 1 - wakes if move.id in _USED_ASLEEP else wakes
    if mon.status == "frz" and "defrost" not in move.flags:
        if not dex.is_champions:
            return 0.2
        return 1.0 if mon.status_turns + 1 >= LONGEST_FREEZE else 0.25
    if mon.status == "par":
        return 0.875 if dex.is_champions else 0.75
    return 1.0
