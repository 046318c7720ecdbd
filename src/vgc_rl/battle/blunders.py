"""Choices that are plainly wrong by what their player knew, whatever then came of them."""

from typing import Final

from vgc_rl.battle.choices import Kind, Option
from vgc_rl.battle.fighter import Fighter
from vgc_rl.battle.futility import is_futile
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.state import BattleState
from vgc_rl.showdown.dex import Move

ALLY_HARM: Final = "ally_harm"
IMMUNITY: Final = "immunity"
MUST_FAIL: Final = "must_fail"
KINDS: Final = (ALLY_HARM, IMMUNITY, MUST_FAIL)

# Players hit or hinder such an ally on purpose.
_WELCOMING_ABILITIES: Final = (
    "angerpoint angershell berserk contrary guts justified seedsower stamina steamengine "
    "watercompaction weakarmor"
).split()


def blunders_in(state: BattleState, pair: tuple[Option, Option]) -> list[str]:
    """The kind of each blunder among the two slots' options."""
    matchups = Matchups(state)
    found = [_blunder(matchups, slot, pair[slot], pair[1 - slot]) for slot in (0, 1)]
    return [kind for kind in found if kind]


def _blunder(matchups: Matchups, slot: int, option: Option, other: Option) -> str | None:
    moves = matchups.state.dex.moves
    if option.kind is not Kind.MOVE or option.move not in moves:
        return None
    move, user = moves[option.move], matchups.user(slot, option.gimmick)
    ally = matchups.my_slots[1 - slot]
    if other.kind is Kind.SWITCH:
        ally = matchups.fighters.get(matchups.state.mine.party[other.members[0]])
    is_shielded = other.move in moves and moves[other.move].protects
    exposed = ally if ally and not is_shielded and not _welcomes_harm(ally) else None
    is_at_ally = option.target == slot - 2
    if is_at_ally and ally is None:
        return MUST_FAIL
    if move.category == "Status":
        target = ally if is_at_ally else matchups.target(option)
        if is_futile(matchups.scene, user, move, target):
            return MUST_FAIL
        return ALLY_HARM if is_at_ally and exposed and hinders(move) else None

    attack = matchups.attack(user, move)
    if not attack.factor:
        return MUST_FAIL
    foes = [each for each in matchups.victims(slot, option, attack) if each.side is not user.side]
    gain = 0.0
    for foe in foes:
        gain += matchups.hit(attack, user, foe).dealt
    reaches_ally = is_at_ally or attack.reach == "allAdjacent"
    if reaches_ally and exposed and matchups.hit(attack, user, exposed).dealt > gain:
        return ALLY_HARM
    # A move that answers a blow has no estimate until it is struck.
    return IMMUNITY if foes and not gain and move.target != "scripted" else None


def _welcomes_harm(ally: Fighter) -> bool:
    return (
        ally.ability in _WELCOMING_ABILITIES
        or ally.item == "weaknesspolicy"
        or "ragefist" in ally.mon.usable_moves()
    )


def hinders(move: Move) -> bool:
    changes = move.target_boosts.values()
    return bool(move.status) or move.id == "yawn" or (bool(changes) and max(changes) < 0)
