"""Tracks moves used, their PP cost, damage and healing."""

from typing import Final

from vgc_rl.battle.state import BattleState, DelayedMove, Pokemon
from vgc_rl.battle.tracker import illusion, possessions
from vgc_rl.battle.tracker.line import Handler, Line, effect_id, read_health
from vgc_rl.config import to_id
from vgc_rl.showdown.dex import Move

# These name another move as their source, yet are the user's own choice.
_COMBINED_MOVES: Final = ("round", "firepledge", "grasspledge", "waterpledge")
_UNTIL_NEXT_ACTION: Final = ("destinybond", "glaiverush", "grudge", "mustrecharge")
_HITS_ALL_FOES: Final = ("all", "allAdjacent", "allAdjacentFoes")
_DELAYS: Final = {"wish": 1, "futuresight": 2, "doomdesire": 2}


def spend_pp(state: BattleState, mon: Pokemon, move: str, amount: int) -> None:
    if move not in mon.pp:
        if mon.moves_known or move == "struggle":
            return
        mon.pp[move] = state.dex.full_pp(move, mon.transformed)
        if mon.own_moves and not mon.transformed:  # Revealed while Mimic is active, so save it too.
            mon.own_moves[0][move] = mon.pp[move]
    mon.pp[move] = max(0, mon.pp[move] - amount)


def _move(state: BattleState, line: Line) -> None:
    ident = line.args[0]
    move = state.dex.moves[to_id(line.args[1])]
    # When a Choice lock stops a move copied by Dancer, its line has no `[from]` tag.
    source = "dancer" if state.find(ident) is state.dancer else effect_id(line.source)
    chosen = not source or source in _COMBINED_MOVES
    if chosen:
        _see_through_disguise(state, ident, move.id)
    mon = state.mover = state.find(ident)
    state.move, state.dancer = move.id, None
    state.used_items.clear()
    if source == "magicbounce":
        return
    _act(state, mon, keeps_charging=source == "dancer")
    is_still = "still" in line.tags and "charge" not in move.flags
    if is_still or "miss" in line.tags or "notarget" in line.tags:
        mon.failed_turn = state.turn
    state.has_landed = bool(line.tags.get("spread"))
    if "still" in line.tags:
        if chosen and state.is_choiced(mon) and mon.first_move not in ("", move.id):
            return  # Dancer Choice-locked it into another move, so this one was never used.
        if move.protects:
            mon.protect_streak = 0
    elif move.id in ("wideguard", "quickguard"):  # A side's second guard in a turn gets no line.
        mon.extend_protect_streak(state.turn)
    elif move.id in _DELAYS and "notarget" not in line.tags:
        side, slot = state.side(line.args[2]), int(line.args[2][2] == "b")
        user = int(ident[1] == "2"), mon.index
        side.delayed += (DelayedMove(move.id, user, slot, state.turn + _DELAYS[move.id]),)
    mon.first_move = mon.first_move or move.id
    if chosen:
        mon.last_move = move.id
        spend_pp(state, mon, move.id, 1 + _pressure(state, line, move))
    elif line.source.startswith("move: ") and source in mon.pp:
        spend_pp(state, mon, source, _pressure(state, line, move))


def _see_through_disguise(state: BattleState, ident: str, move: str) -> None:
    """Unmasks an Illusion if the Pokémon uses a move that is not in its known set."""
    mon, side = state.find(ident), state.side(ident)
    if move not in mon.pp and mon.moves_known and move != "struggle":
        wearer = illusion.illusionist(side)
        if wearer and (move in wearer.pp or not wearer.moves_known):
            illusion.note_deduction(side)
            illusion.unmask(state.dex, side, int(ident[2] == "b"), wearer)
        elif mon is wearer:
            illusion.rule_out(state, ident)


def _pressure(state: BattleState, line: Line, move: Move) -> int:
    """The extra PP that opposing Pressure takes."""
    opposing = state.foe if line.args[0].startswith(state.role) else state.mine
    foes = opposing.standing()
    pressing = [f for f in foes if f.announced_pressure and state.working_ability(f) == "pressure"]
    if not pressing or "notarget" in line.tags:
        return 0
    widened = move.target == "normal" and "spread" in line.tags  # Expanding Force, Tera Starstorm.
    if "mustpressure" in move.flags or move.target in _HITS_ALL_FOES or widened:
        return len(pressing)
    if move.target == "foeSide":
        return 0
    if target := line.args[2] if len(line.args) > 2 else "":
        return int(target[2] != ":" and target != "null" and state.find(target) in pressing)
    # The line of a move that fails or charges hides its target.
    aimed_at_foe = move.target in ("normal", "any", "adjacentFoe", "randomNormal", "scripted")
    return int(aimed_at_foe and len(pressing) == len(foes))


def _act(state: BattleState, mon: Pokemon, keeps_charging: bool = False) -> None:
    mon.has_acted, mon.acted_turn, state.dancer = True, state.turn, None
    if mon.volatiles:
        for volatile in _UNTIL_NEXT_ACTION:
            mon.volatiles.pop(volatile, None)
        if not keeps_charging:
            mon.volatiles.pop("twoturnmove", None)


def _cant(state: BattleState, line: Line) -> None:
    mon, reason = state.find(line.args[0]), line.args[1]
    if reason.startswith("ability: "):
        mon.reveal_ability(effect_id(reason))
    if "of" in line.tags:  # For Armor Tail and the like, `mon` is the holder, not the attacker.
        return
    _act(state, mon)
    if reason != "recharge":
        mon.failed_turn = state.turn
    if reason in ("slp", "frz"):
        mon.status_turns += 1


def _unaffected(state: BattleState, line: Line) -> None:
    """Marks the latest move as failed on a miss or an immunity, unless it hit another target."""
    if state.mover and not state.has_landed and state.mover.acted_turn == state.turn:
        state.mover.failed_turn = state.turn


def _prepare(state: BattleState, line: Line) -> None:
    state.find(line.args[0]).volatiles["twoturnmove"] = state.turn


def _animation(state: BattleState, line: Line) -> None:
    """Handles `-anim`, which follows `-prepare` if sun or a Power Herb skips the charging turn."""
    state.find(line.args[0]).volatiles.pop("twoturnmove", None)


def _must_recharge(state: BattleState, line: Line) -> None:
    state.find(line.args[0]).volatiles["mustrecharge"] = state.turn


def _spend_stellar_boost(state: BattleState) -> None:
    mon = state.mover
    if mon and mon.terastallized and mon.tera_type == "Stellar":
        kind = state.dex.moves[state.move].type
        if kind not in mon.stellar_spent and not mon.species.id.startswith("terapagos"):
            mon.stellar_spent += (kind,)


def _health(state: BattleState, line: Line) -> None:
    mon = state.find(line.args[0])
    read_health(mon, line.args[1])
    if line.kind == "-damage":
        if line.source == "confusion":
            _act(state, mon)
        elif not line.source and mon is not state.mover:
            mon.times_hit += 1
            state.struck, state.has_landed = mon, True
            _spend_stellar_boost(state)
            possessions.pass_sticky_barb(state, mon)
        elif line.source == "psn" and mon.status == "tox":
            mon.status_turns += 1
    elif line.source == "move: Lunar Dance":
        mon.pp = {move: state.dex.moves[move].pp for move in mon.pp}


HANDLERS: Final[dict[str, Handler]] = {
    "move": _move,
    "cant": _cant,
    "-immune": _unaffected,
    "-miss": _unaffected,
    "-prepare": _prepare,
    "-anim": _animation,
    "-mustrecharge": _must_recharge,
    "-damage": _health,
    "-heal": _health,
    "-sethp": _health,
}
