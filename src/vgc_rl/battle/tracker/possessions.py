"""Items and abilities: revealed, used up, swapped and replaced."""

from typing import Final

from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.tracker import illusion
from vgc_rl.battle.tracker.line import Handler, Line, effect_id
from vgc_rl.config import to_id

_TAKES_ITEM: Final = ("bestow", "covet", "magician", "pickpocket", "thief")
_SWAPS_ITEMS: Final = ("trick", "switcheroo")
_USED_ON_ARRIVAL: Final = ("boosterenergy", "roomservice", "whiteherb")
_COPIES_ABILITY: Final = ("trace", "receiver", "powerofalchemy", "roleplay")
_SPREADING_ABILITIES: Final = ("mummy", "lingeringaroma")


def reveal_source(state: BattleState, line: Line) -> None:
    """Learn from `[from] ability: Static` or `[from] item: Life Orb`."""
    kind, _, name = line.source.partition(": ")
    if kind not in ("ability", "item"):
        return
    effect = to_id(name)
    # `[of]` names the owner, except on these lines, where it names the other Pokémon involved.
    subject_owns = (
        (line.kind == "-heal" and effect != "hospitality")
        or (line.kind == "-item" and effect != "frisk")
        or line.kind == "-ability"
    )
    ident = line.args[0] if subject_owns else line.tags.get("of", line.args[0])
    if not ident.startswith(("p1", "p2")) or line.kind == "-enditem":
        return
    owner = state.find(ident)
    if kind == "ability":
        owner.reveal_ability(effect)
    elif effect == "stickybarb" != owner.item:
        # Sticky Barb moves unannounced. A foe that still holds one is about to reveal it again.
        for holder in state.foe.standing():
            if holder.item == effect and not state.foe.open_sheet:
                holder.item = None
        owner.item = effect
    # A berry may have been stolen or flung; its own line says whose it was.
    elif line.kind in ("-damage", "-heal", "-status") and not effect.endswith("berry"):
        _reveal_item(owner, effect)


def activate(state: BattleState, line: Line, mon: Pokemon, other: Pokemon | None) -> None:
    """The part of an `-activate` line that concerns items and abilities."""
    kind, effect = line.args[1].partition(": ")[0], effect_id(line.args[1])
    if kind == "ability":
        mon.reveal_ability(effect)
    elif kind == "item" and "consumed" not in line.tags:
        _reveal_item(mon, effect)
    if effect == "dancer":
        state.dancer = mon
    elif effect == "cudchew":
        state.is_chewing_cud = True
    elif effect == "poltergeist":
        mon.item = to_id(line.args[2])
    elif effect in _SPREADING_ABILITIES and len(line.args) > 2:  # Protective Pads may stop it.
        infected = state.find(line.args[2])
        infected.reveal_ability(to_id(line.tags["ability"]))
        infected.replace_ability(effect)
    elif effect == "symbiosis" and other:
        _lose_item(mon)
        other.item = to_id(line.args[2])
    elif effect == "skillswap" and other:
        if line.args[2]:  # Left blank between allies.
            other.reveal_ability(to_id(line.args[2]))
            mon.reveal_ability(to_id(line.args[3]))
        ours, theirs = mon.ability, other.ability
        mon.replace_ability(theirs)
        other.replace_ability(ours)


def pass_sticky_barb(state: BattleState, struck: Pokemon) -> None:
    """Moves a Sticky Barb to an itemless attacker on contact, which Showdown does not announce."""
    attacker = state.mover
    if struck.item != "stickybarb" or not attacker or attacker.item != "":
        return
    touches = "contact" in state.dex.moves[state.move].flags
    if touches and state.working_item(struck) and state.working_ability(attacker) != "longreach":
        _lose_item(struck)
        attacker.item = "stickybarb"


def _reveal_item(mon: Pokemon, item: str) -> None:
    if mon.item is None:
        mon.item = item


def _lose_item(mon: Pokemon) -> None:
    mon.item, mon.lost_item, mon.first_move = "", True, ""


def _item(state: BattleState, line: Line) -> None:
    mon = state.find(line.args[0])
    mon.item = to_id(line.args[1])
    if effect_id(line.source) != "frisk":
        mon.first_move = ""
    if effect_id(line.source) in _TAKES_ITEM:
        _lose_item(state.find(line.tags["of"]))
    # If a White Herb or a seed is used on receipt, its `-enditem` line precedes its `-item` line.
    if (
        effect_id(line.source) in _TAKES_ITEM + _SWAPS_ITEMS
        and state.used_items.get(mon) == mon.item
    ):
        _lose_item(mon)


def _end_item(state: BattleState, line: Line) -> None:
    # Cud Chew, `[weaken]` and Micle Berry lines refer to a berry that was already eaten, and may
    # have been another Pokémon's.
    if state.is_chewing_cud:
        state.is_chewing_cud = False
    elif "weaken" not in line.tags and (line.args[1] != "Micle Berry" or line.tags):
        mon = state.find(line.args[0])
        _lose_item(mon)
        item = to_id(line.args[1])
        if not line.tags and (item in _USED_ON_ARRIVAL or item.endswith("seed")):
            state.used_items[mon] = item


def _ability(state: BattleState, line: Line) -> None:
    mon, ability = state.find(line.args[0]), to_id(line.args[1])
    if not line.source:
        if ability in state.dex.abilities:
            illusion.rule_out(state, line.args[0])
            mon = state.find(line.args[0])
            mon.reveal_ability(ability)
            mon.announced_pressure = ability == "pressure"
        return
    if len(line.args) > 2:
        mon.reveal_ability(to_id(line.args[2]))
    mon.replace_ability(ability)
    if effect_id(line.source) in _COPIES_ABILITY and "of" in line.tags:
        model = state.find(line.tags["of"])
        if model.hp:
            model.reveal_ability(ability)


def _end_ability(state: BattleState, line: Line) -> None:
    mon = state.find(line.args[0])
    if line.source:  # Before Showdown 0.11.11, this named the ability being replaced.
        mon.reveal_ability(to_id(line.args[1]))
    else:
        mon.volatiles["gastroacid"] = state.turn


def _block(state: BattleState, line: Line) -> None:
    kind, _, name = line.args[1].partition(": ")
    owner = state.find(line.tags.get("of", line.args[0]))
    if kind == "ability":
        owner.reveal_ability(to_id(name))
    elif kind == "item":
        _reveal_item(owner, to_id(name))


def _source_only(state: BattleState, line: Line) -> None:
    """Does nothing. It is registered so that `track` reads the line's `[from]` tag."""


HANDLERS: Final[dict[str, Handler]] = {
    "-item": _item,
    "-enditem": _end_item,
    "-ability": _ability,
    "-endability": _end_ability,
    "-block": _block,
    "-fail": _source_only,
}
