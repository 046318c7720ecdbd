"""Turns, weather, terrain, rooms and side conditions, with the turns that each has left."""

from typing import Final

from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.tracker.conditions import SINGLE_TURN
from vgc_rl.battle.tracker.line import Handler, Line, effect_id

HAZARDS: Final = ("spikes", "toxicspikes", "stealthrock", "stickyweb")
EXTENSION: Final = 3

_USUAL_TURNS: Final = 5
_TURNS: Final = {
    **dict.fromkeys(["tailwind", "firepledge", "grasspledge", "waterpledge"], 4),
    **dict.fromkeys(["desolateland", "primordialsea", "deltastream"], 0),
}
EXTENDERS: Final = {
    "sunnyday": "heatrock",
    "raindance": "damprock",
    "sandstorm": "smoothrock",
    "snowscape": "icyrock",
    **dict.fromkeys(["reflect", "lightscreen", "auroraveil"], "lightclay"),
    **{f"{kind}terrain": "terrainextender" for kind in ("electric", "grassy", "misty", "psychic")},
}


def _duration(state: BattleState, line: Line, effect: str) -> int:
    setter: Pokemon | None = state.find(line.tags["of"]) if "of" in line.tags else state.mover
    extended = setter and state.working_item(setter) == EXTENDERS.get(effect)
    turns = _TURNS.get(effect, _USUAL_TURNS) + (EXTENSION if extended else 0)
    return turns + state.turn_is_ending  # `_upkeep` will subtract the extra turn.


def _weather(state: BattleState, line: Line) -> None:
    if "upkeep" in line.tags:
        return
    state.turns_left.pop(state.weather, None)
    state.weather = effect_id(line.args[0]).replace("none", "")
    if state.weather:
        state.turns_left[state.weather] = _duration(state, line, state.weather)


def _field_start(state: BattleState, line: Line) -> None:
    effect = effect_id(line.args[0])
    if effect.endswith("terrain"):
        state.turns_left.pop(state.terrain, None)
        state.terrain = effect
    state.turns_left[effect] = _duration(state, line, effect)


def _field_end(state: BattleState, line: Line) -> None:
    effect = effect_id(line.args[0])
    state.turns_left.pop(effect, None)
    if effect == state.terrain:
        state.terrain = ""


def _side_start(state: BattleState, line: Line) -> None:
    conditions, effect = state.side(line.args[0]).conditions, effect_id(line.args[1])
    if effect in HAZARDS:
        conditions[effect] = conditions.get(effect, 0) + 1
    else:
        conditions[effect] = _duration(state, line, effect)


def _side_end(state: BattleState, line: Line) -> None:
    state.side(line.args[0]).conditions.pop(effect_id(line.args[1]), None)


def _court_change(state: BattleState, line: Line) -> None:
    state.mine.conditions, state.foe.conditions = state.foe.conditions, state.mine.conditions


def _upkeep(state: BattleState, line: Line) -> None:
    state.turn_is_ending = False
    for timers in (state.turns_left, state.mine.conditions, state.foe.conditions):
        for effect, left in timers.items():
            if left and effect not in HAZARDS:
                # If it outlasts its expected duration, an unseen item has extended it.
                timers[effect] = left - 1 or EXTENSION
    for side in (state.mine, state.foe):
        if side.delayed:
            side.delayed = tuple(each for each in side.delayed if each.turn > state.turn)
    for mon in state.standing():
        if mon.volatiles:
            for volatile in SINGLE_TURN:
                mon.volatiles.pop(volatile, None)
        if mon.protect_turn != state.turn:
            mon.protect_streak = 0


def _turn(state: BattleState, line: Line) -> None:
    state.turn = int(line.args[0])
    for mon in state.standing():
        if mon.first_move not in mon.pp:  # A Choice lock on a move copied by Dancer lasts one turn.
            mon.first_move = ""


HANDLERS: Final[dict[str, Handler]] = {
    "-weather": _weather,
    "-fieldstart": _field_start,
    "-fieldend": _field_end,
    "-sidestart": _side_start,
    "-sideend": _side_end,
    "-swapsideconditions": _court_change,
    "upkeep": _upkeep,
    "turn": _turn,
}
