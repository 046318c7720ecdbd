"""Applies facts stated by a user, which Showdown's lines could convey only with a battle history.

These lines extend the protocol. `|-stated|p1|3|item|focussash` describes a side's fourth Pokémon.
`|-timer|p1|tailwind|2` sets the turns left of a side condition or, with no side, a field effect.
"""

from typing import Final

from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.tracker.line import Handler, Line, read_health


def _stated(state: BattleState, line: Line) -> None:
    role, index, fact, value = line.args[:4]
    mon = state.side(role).team[int(index)]
    if fact == "item":
        mon.item = value
    elif fact == "ability":
        mon.reveal_ability(value)
    elif fact == "nature":
        mon.nature = value
    elif fact == "tera":
        mon.tera_type = value
    elif fact == "move":
        mon.pp.setdefault(value, state.dex.moves[value].pp)
    elif fact == "health":
        read_health(mon, value)
    else:
        _history(mon, fact, value, line.args[4:])


def _history(mon: Pokemon, fact: str, value: str, more: list[str]) -> None:
    if fact == "acted":
        mon.has_acted = True
    elif fact == "useditem":
        mon.item, mon.lost_item = "", value == "1"
    elif fact == "lastmove":
        mon.last_move = mon.first_move = value
    elif fact == "protects":
        mon.protect_streak = int(value)
    elif fact == "statusturns":
        mon.status_turns = int(value)
    elif fact == "perish":
        mon.perish_count = int(value)
    elif fact == "timeshit":
        mon.times_hit = int(value)
    elif fact == "volatile":
        mon.volatiles[value] = int(more[0])


def _timer(state: BattleState, line: Line) -> None:
    role, effect, left = line.args
    timers = state.side(role).conditions if role else state.turns_left
    timers[effect] = int(left)


HANDLERS: Final[dict[str, Handler]] = {"-stated": _stated, "-timer": _timer}
