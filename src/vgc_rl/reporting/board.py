"""A battle as one side knows it, as text for a terminal."""

from collections.abc import Sequence

from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.reporting.narration import STATS, STATUSES, word
from vgc_rl.showdown.dex import Dex

BAR = 10

_VOLATILES = {
    "commanded": "commanded by its ally",
    "commanding": "inside its ally",
    "confusion": "confused",
    "mustrecharge": "must recharge",
    "partiallytrapped": "bound",
    "trapped": "trapped",
    "twoturnmove": "charging",
}


def board(state: BattleState, my_sets: Sequence[str] = ()) -> str:
    """Returns the board as text. `my_sets`, by `Pokemon.index`, replace our sets' descriptions."""
    title = f"Turn {state.turn}" if state.turn else "Team preview"
    lines = [f"=== {', '.join([title, *field_effects(state)])} ==="]
    for label, side in (("The foe", state.foe), ("You", state.mine)):
        conditions = conditions_of(state, side)
        lines.append(", ".join([f"{label}: {side.remaining()} left", *conditions]))
        standing = side.standing()
        bench = [mon for mon in side.team if mon not in standing and mon.brought is not False]
        for number, mon in enumerate([*standing, *bench], start=1):
            mark = ">" if mon in standing else " " if state.turn or side is state.foe else number
            lines.append(f" {mark} {_summary(state.dex, mon, side)}")
            details = my_sets[mon.index] if my_sets and side is state.mine else _set(state, mon)
            if details and (mon in standing or not state.turn):
                lines.append(f"       {details}")
    return "\n".join(lines)


def field_effects(state: BattleState) -> list[str]:
    return [_timed(state, effect, left) for effect, left in state.turns_left.items()]


def conditions_of(state: BattleState, side: Side) -> list[str]:
    return [_timed(state, name, left) for name, left in side.conditions.items()]


def notes_on(dex: Dex, mon: Pokemon) -> list[str]:
    notes = [
        f"Tera {mon.tera_type}" if mon.terastallized else "",
        STATUSES.get(mon.status, ""),
        *(f"{STATS[stat]} {stage:+d}" for stat, stage in mon.boosts.items() if stage),
        *(effect_name(dex, volatile) for volatile in mon.volatiles if volatile != "perishsong"),
        f"perish count {mon.perish_count}" * ("perishsong" in mon.volatiles),
    ]
    return [note for note in notes if note and mon.hp]


def _summary(dex: Dex, mon: Pokemon, side: Side) -> str:
    filled = max(1, round(BAR * mon.hp)) if mon.hp else 0
    notes = [
        "/".join(mon.current_types) if mon.hp else "fainted",
        *notes_on(dex, mon),
        "not seen yet" if mon.brought is None and side.standing() else "",
    ]
    bar = f"[{'#' * filled:.<{BAR}}] {mon.hp:4.0%}"
    return f"{mon.species.name:<21} {bar}  {', '.join(filter(None, notes))}"


def _set(state: BattleState, mon: Pokemon) -> str:
    dex = state.dex
    parts = [
        dex.names.get(mon.ability or "", ""),
        dex.names.get(mon.item or "", ""),
        f"Tera {mon.tera_type}" if mon.tera_type and not mon.terastallized else "",
        ", ".join(dex.moves[move].name for move in mon.pp),
    ]
    return " | ".join(filter(None, parts))


def _timed(state: BattleState, effect: str, left: int) -> str:
    return effect_name(state.dex, effect) + (f" ({left})" if left else "")


def effect_name(dex: Dex, effect: str) -> str:
    """Returns an effect's display name, usually that of the move, ability or item behind it."""
    move = dex.moves.get(effect)
    name = move.name if move else dex.names.get(effect)
    return _VOLATILES.get(effect) or name or word(effect, "")
