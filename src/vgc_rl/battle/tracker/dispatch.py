"""Hands each line to the handler of its kind."""

from collections.abc import Iterable
from typing import Final

from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import actions, conditions, field, possessions, roster, stated
from vgc_rl.battle.tracker.line import Line
from vgc_rl.battle.tracker.request import read_request
from vgc_rl.showdown.simulator import Request

_HANDLERS: Final = (
    actions.HANDLERS
    | conditions.HANDLERS
    | field.HANDLERS
    | possessions.HANDLERS
    | roster.HANDLERS
    | stated.HANDLERS
)


def track(state: BattleState, lines: Iterable[str], request: Request | None = None) -> None:
    """Apply `lines`, then the request that followed them."""
    for text in lines:
        parts = text.split("|")
        # Servers add chat, timers and the like, none of which changes the battle.
        if len(parts) > 1 and not parts[0] and (handler := _HANDLERS.get(parts[1])):
            line = Line(parts)
            if line.source:
                possessions.reveal_source(state, line)
            handler(state, line)
    if request:
        read_request(state, request)
