"""Guesses the sets of a foe with a closed sheet, from usage statistics."""

from typing import Final

from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.teams.usage import Moveset, Usage

CHOICE_ITEMS: Final = frozenset({"choiceband", "choicescarf", "choicespecs"})


def with_likeliest_sets(state: BattleState, usage: Usage) -> BattleState:
    """Returns a copy with the foe's likeliest sets filled in, or `state` itself if the foe's sheet
    is open or there are no statistics."""
    if state.foe.open_sheet or not usage.species:
        return state
    believed = copy_state(state)
    for mon in believed.foe.team:
        if not (mon.transformed or mon.moves_known):
            barred = barred_items(state, mon)
            give_set(state, mon, usage.likeliest(mon.base.id, known_set(mon), barred))
    return believed


def known_set(mon: Pokemon) -> Moveset:
    """Returns the revealed part of its set, leaving out a lost item and a Mega's ability."""
    ability = None if mon.base.is_mega else mon.base_ability
    return Moveset(mon.item or None, ability, mon.nature, mon.tera_type, tuple(mon.pp))


def barred_items(state: BattleState, mon: Pokemon) -> frozenset[str]:
    """Returns the items ruled out by Item Clause, plus Choice items if it has changed moves."""
    held = frozenset(each.item for each in state.foe.team if each.item)
    return held if mon.first_move == mon.last_move else held | CHOICE_ITEMS


def give_set(state: BattleState, mon: Pokemon, guess: Moveset) -> None:
    """Fills in the unknown parts of `mon`'s set from `guess`."""
    if mon.item is None:
        mon.item = guess.item
    if guess.ability in mon.base.abilities:
        mon.reveal_ability(guess.ability)
    mon.nature, mon.tera_type = guess.nature, guess.tera_type
    for move in guess.moves:
        mon.pp.setdefault(move, state.dex.moves[move].pp)
