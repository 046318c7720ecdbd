"""Compares what a side believes with the simulator's true state.

Facts that a side cannot know are not compared; `docs/architecture.md` lists them.
"""

from collections.abc import Iterator
from typing import Any

from vgc_rl.agents.seat import Seat
from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.battle.stats import stats_of
from vgc_rl.battle.tracker.field import EXTENDERS, EXTENSION
from vgc_rl.battle.tracker.line import effect_id
from vgc_rl.config import to_id

Truth = dict[str, Any]

SHOWN_HP_ERROR = 0.0101
"""The tolerance on the foe's HP, as a fraction of its maximum. It is shown in whole percents."""
REGENERATED_HP_ERROR = 0.02
"""The tolerance after Regenerator, whose unannounced healing adds a second rounding error.

Only Regenerator leaves a foe's tracked HP at a fractional percentage.
"""

# The simulator's private bookkeeping, which no line announces.
_UNANNOUNCED = frozenset(
    "allyswitch choicelock counter defensecurl flinch fling furycutter gem lockedmove metronome "
    "micleberry minimize mirrorcoat rollout rolloutstorage stall trapper truant unburden "
    "zenmode focuspunch beakblast chillyreception lockon sparklingaria slowstart".split()
)
_TRACKER_ONLY = ("protean", "fallen", "slowstart")
_UNSHOWN_FORMES = {"greninjabond": "greninja", "rockruffdusk": "rockruff"}
_UNTIMED_EFFECTS = ("echoedvoice", "fairylock", "round", "wideguard", "quickguard")


def is_deceived(seat: Seat, truth: Truth) -> bool:
    """Whether an opposing Illusion may have made the tracker credit the wrong Pokémon."""
    return truth["sides"][seat.role == "p1"]["unbroken_illusion"] or seat.state.foe.identity_guessed


def differences(seat: Seat, truth: Truth) -> Iterator[str]:
    state, own = seat.state, int(seat.role == "p2")
    true_mine, true_foe = truth["sides"][own], truth["sides"][1 - own]
    deceived = is_deceived(seat, truth)
    unsure_of_items = not state.foe.open_sheet or deceived
    yield from _unequal("turn", state.turn, truth["turn"])
    yield from _timers("field", state.turns_left, truth["turns_left"], unsure_of_items)
    for name, side, true_side in (("mine", state.mine, true_mine), ("foe", state.foe, true_foe)):
        yield from _timers(name, side.conditions, true_side["conditions"], unsure_of_items)
        yield from _unequal(f"{name} gimmick", side.gimmick_used, true_side["gimmick_used"])
        if side is state.foe and deceived:
            continue
        true_team = true_side["pokemon"]
        if state.turn:
            slots = [mon and mon.index for mon in side.active]
            yield from _unequal(f"{name} positions", slots, [t["index"] for t in true_team[:2]])
            brought = {true["index"] for true in true_team}
            for mon in side.team:
                if mon.brought is not None:
                    yield from _unequal(f"{name} brought", mon.brought, mon.index in brought)
        for true in true_team:
            mon = side.team[true["index"]]
            for difference in _pokemon(seat, side, mon, true):
                yield f"{name} {difference} ({mon.base.name})"


def _unequal(what: str, believed: object, true: object) -> Iterator[str]:
    if believed != true:
        yield f"{what}: tracked {believed!r}, truly {true!r}"


def _timers(
    where: str, believed: dict[str, int], true: dict[str, int], unsure: bool
) -> Iterator[str]:
    for effect in (believed.keys() | true.keys()) - set(_UNTIMED_EFFECTS):
        tracked, left = believed.get(effect), true.get(effect)
        may_be_extended = unsure and effect in EXTENDERS and tracked and left
        if not (may_be_extended and abs(true[effect] - believed[effect]) == EXTENSION):
            yield from _unequal(f"{where} turns left {effect}", tracked, left)


def _pokemon(seat: Seat, side: Side, mon: Pokemon, true: Truth) -> Iterator[str]:
    state = seat.state
    ours = side is state.mine
    yield from _unequal("fainted", not mon.hp, not true["hp"])
    if not true["hp"]:
        return
    yield from _health(mon, true, exact=ours, on_field=mon in side.active)
    if not _forme_is_ahead(state, mon) and (ours or mon.brought or not _forme_withheld(seat, mon)):
        formes = mon.species.id, state.dex.species[true["species"]].id
        yield from _unequal("forme", *(_UNSHOWN_FORMES.get(forme, forme) for forme in formes))
        yield from _unequal("types", list(mon.current_types), true["types"])
    yield from _unequal("tera", mon.terastallized, true["terastallized"])
    for name, believed in (("item", mon.item), ("ability", mon.ability)):
        if believed is not None or side.open_sheet:
            yield from _unequal(name, believed, true[name])
    if not _forme_is_ahead(state, mon):
        yield from _moves(seat, side, mon, true["pp"])
    if ours and not mon.altered_stats:
        stats = {stat: value for stat, value in stats_of(state.dex, mon).items() if stat != "hp"}
        yield from _unequal("stats", stats, true["stats"])
    yield from _unequal("boosts", {s: n for s, n in mon.boosts.items() if n}, true["boosts"])
    if mon in side.active:
        yield from _field_state(state, mon, true)


def _health(mon: Pokemon, true: Truth, exact: bool, on_field: bool) -> Iterator[str]:
    regenerated = not on_field and not round(100 * mon.hp, 6).is_integer()
    error = 1e-9 if exact else REGENERATED_HP_ERROR if regenerated else SHOWN_HP_ERROR
    hp = true["hp"] / true["max_hp"]
    healed = mon.may_have_recovered and abs(min(1, mon.hp + 1 / 3) - hp) <= REGENERATED_HP_ERROR
    if abs(mon.hp - hp) > error and not healed:
        yield f"hp: tracked {mon.hp:.3f}, truly {true['hp']}/{true['max_hp']}"
    if true["status"] or not mon.may_have_recovered:
        yield from _unequal("status", mon.status, true["status"])


def _forme_is_ahead(state: BattleState, mon: Pokemon) -> bool:
    """Whether a sheet shows a Crowned forme (and move) that applies only once the battle starts."""
    return not state.turn and mon.base.id.endswith("crowned")


def _forme_withheld(seat: Seat, mon: Pokemon) -> bool:
    return any(f"|{mon.base.name}-*," in line for line in seat.steps[0].lines)


def _field_state(state: BattleState, mon: Pokemon, true: Truth) -> Iterator[str]:
    believed = {volatile for volatile in mon.volatiles if not volatile.startswith(_TRACKER_ONLY)}
    actual = set()
    for volatile in set(true["volatiles"]) - _UNANNOUNCED:
        move = state.dex.moves.get(volatile)
        if move and move.protects and volatile != "endure":
            actual.add("protect")  # Spiky Shield and the like are all announced as Protect.
        elif move and "charge" in move.flags:  # `twoturnmove` itself outlasts the charging.
            actual.add("twoturnmove")
        elif volatile != "twoturnmove":
            actual.add(volatile)
    yield from _unequal("volatiles", sorted(believed - actual), sorted(actual - believed))
    yield from _unequal("perish count", mon.perish_count, min(3, true["perish_count"]))
    if "active" in state.request:  # Within a turn, the simulator may hold a streak that is over.
        yield from _unequal("protect odds", min(729, 3**mon.protect_streak), true["protect_odds"])
    yield from _unequal("has acted", mon.has_acted, true["has_acted"])


def _moves(seat: Seat, side: Side, mon: Pokemon, true: dict[str, int]) -> Iterator[str]:
    if mon.moves_known or side.open_sheet:
        yield from _unequal("moves", sorted(mon.pp), sorted(true))
    for move, left in mon.pp.items():
        if left != true.get(move) and not (
            move in true and _pp_in_doubt(seat, mon, move, left - true[move])
        ):
            yield f"pp: tracked {left} of {move}, truly {true.get(move)}"


def _pp_in_doubt(seat: Seat, mon: Pokemon, move: str, surplus: int) -> bool:
    """Whether failed moves can explain a difference of `surplus` in the tracked PP.

    A failed move's line hides its target and why it failed. So it may have been aimed at Pressure;
    and it cost no PP if an unseen Choice item had locked its user into another move, after Dancer
    or as Magic Room ended.
    """
    lines = [line.split("|") for step in seat.steps for line in step.lines]
    name = "" if mon.base_ability == "illusion" else mon.name  # It is logged under other names.
    moves = [line for line in lines if line[1] == "move" and line[2].endswith(name)]
    # A move that is called by another move spends the calling move's PP.
    uses = [line for line in moves if move in (to_id(line[3]), *map(effect_id, line[5:6]))]
    failures = sum(not line[4] for line in uses)
    pressure = any(line[1] == "-ability" and line[3] == "Pressure" for line in lines)
    causes = any(line[-1] == "ability: Dancer" or "move: Magic Room" in line for line in lines)
    locked = causes and not seat.state.foe.open_sheet
    return (pressure or (locked and surplus < 0)) and abs(surplus) <= failures
