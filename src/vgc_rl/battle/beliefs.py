"""What a foe with a closed sheet probably carries, by usage statistics."""

import random
from typing import Final

from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.teams.usage import Moveset, Usage

CHOICE_ITEMS: Final = frozenset({"choiceband", "choicescarf", "choicespecs"})


def with_likeliest_sets(state: BattleState, usage: Usage) -> BattleState:
    """A copy, unless the foe's sheet is open."""
    if state.foe.open_sheet or not usage.species:
        return state
    believed = copy_state(state)
    fill_in_sets(believed, believed.foe.team, usage, None)
    return believed


def fill_in_sets(
    state: BattleState, foes: list[Pokemon], usage: Usage, rng: random.Random | None
) -> None:
    """Give `foes` whatever is unknown of their sets: the likeliest, or with `rng` a draw."""
    held = frozenset(mon.item for mon in state.foe.team if mon.item)
    for mon in foes:
        if mon.transformed or mon.moves_known:
            continue
        barred = held if mon.first_move == mon.last_move else held | CHOICE_ITEMS
        # A spent item and a Mega's ability say nothing of the set.
        ability = None if mon.base.is_mega else mon.base_ability
        known = Moveset(mon.item or None, ability, mon.nature, mon.tera_type, tuple(mon.pp))
        if rng:
            guess = usage.complete(mon.base.id, known, barred, rng)
        else:
            guess = usage.likeliest(mon.base.id, known, barred)
        if mon.item is None:
            mon.item = guess.item
            held = held | {guess.item} if rng and guess.item else held
        if guess.ability in mon.base.abilities:
            mon.reveal_ability(guess.ability)
        mon.nature, mon.tera_type = guess.nature, guess.tera_type
        for move in guess.moves:
            mon.pp.setdefault(move, state.dex.moves[move].pp)
