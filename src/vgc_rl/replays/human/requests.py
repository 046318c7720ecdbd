"""The requests that a player got, worked out from the battle's state. A spectator sees none."""

from collections.abc import Collection, Sequence
from typing import Any

from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.stats import level_50_stat, nature_factor, stats_of
from vgc_rl.encoder.tokens import MOVES
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.scene import Scene, mega_forme
from vgc_rl.showdown.dex import STATS, Move
from vgc_rl.showdown.simulator import Request
from vgc_rl.teams.packed import stat_points

_HOLDING = frozenset(
    "trapped partiallytrapped ingrain noretreat octolock commanded commanding".split()
)
_FIRST_TURN_ONLY = ("fakeout", "firstimpression")


class RequestWriter:
    def __init__(
        self, state: BattleState, lineup: Sequence[int], spreads: Sequence[Sequence[int] | None]
    ) -> None:
        """`lineup` indexes the members brought. `spreads` has each member's guessed spread."""
        self._state, self._lineup, self._spreads = state, lineup, spreads

    def preview(self) -> Request:
        entries = [self._entry(mon) for mon in self._state.mine.team]
        return {"teamPreview": True, "side": {"id": self._state.role, "pokemon": entries}}

    def replacement(self, slots: Collection[int]) -> Request:
        return {"forceSwitch": [slot in slots for slot in range(2)], "side": self._side()}

    def turn(self, rampaging: Collection[int]) -> Request:
        """`rampaging` lists the slots locked into a move like Outrage, which no line announces."""
        actives = enumerate(filter(None, self._state.mine.active))
        return {
            "active": [self._active(mon, slot in rampaging) for slot, mon in actives],
            "side": self._side(),
        }

    def _side(self) -> dict[str, Any]:
        side = self._state.mine
        bench = [side.team[index] for index in self._lineup if side.team[index] not in side.active]
        entries = [self._entry(mon) for mon in (*filter(None, side.active), *bench)]
        return {"id": self._state.role, "pokemon": entries}

    def _entry(self, mon: Pokemon) -> dict[str, Any]:
        stats = self._stats(mon)
        most = stats.pop("hp")
        health = f"{max(1, round(mon.hp * most))}/{most} {mon.status}".strip()
        return {
            "ident": f"{self._state.role}: {mon.name or mon.base.name}",
            "details": f"{mon.base.name}, L{mon.level}",
            "condition": health if mon.hp else "0 fnt",
            "active": mon in self._state.mine.active,
            "stats": stats,
            "moves": list(mon.pp),
            "item": mon.item or "",
            "ability": mon.ability or "",
            "baseAbility": mon.base_ability or "",
            "teraType": mon.tera_type,
            "terastallized": mon.tera_type if mon.terastallized else "",
            "commanding": "commanding" in mon.volatiles,
        }

    def _stats(self, mon: Pokemon) -> dict[str, int]:
        dex, species = self._state.dex, mon.base if mon.transformed else mon.species
        spread = self._spreads[mon.index]
        if not spread:
            return dict(stats_of(dex, Pokemon(mon.index, species, mon.level, nature=mon.nature)))
        points = stat_points(dex, spread)
        return {
            stat: level_50_stat(
                species.base_stats[stat], stat, bought, nature_factor(dex, mon.nature, stat)
            )
            for stat, bought in zip(STATS, points, strict=True)
        }

    def _active(self, mon: Pokemon, is_rampaging: bool) -> dict[str, Any]:
        state = self._state
        if "mustrecharge" in mon.volatiles:
            return {"moves": [{"id": "recharge"}], "trapped": True}
        if is_rampaging or "twoturnmove" in mon.volatiles:
            return {"moves": [{"id": mon.last_move}], "trapped": True}
        moves = [state.dex.moves[move] for move in mon.pp][:MOVES]  # A damaged log may show more.
        usable = [move for move in moves if not _is_disabled(state, mon, move)]
        if not usable:
            struggle = {"id": "struggle", "target": "randomNormal"}
            return {"moves": [struggle], "trapped": _is_trapped(state, mon)}
        has_gimmick = not state.mine.gimmick_used
        return {
            "moves": [
                {"id": move.id, "target": _reach(mon, move), "disabled": move not in usable}
                for move in moves
            ],
            "trapped": _is_trapped(state, mon),
            "canMegaEvo": has_gimmick and mega_forme(state.dex, mon) is not None,
            "canTerastallize": has_gimmick and mon.tera_type,
        }


def _is_disabled(state: BattleState, mon: Pokemon, move: Move) -> bool:
    held, item = mon.volatiles, state.working_item(mon)
    is_repeat = move.id == mon.last_move
    lock = mon.last_move if "encore" in held else ""
    return bool(
        not mon.pp[move.id]
        or any(only not in ("", move.id) for only in (lock, state.choice_lock(mon)))
        or ("disable" in held and move.id == mon.disabled_move)
        or (move.category == "Status" and ("taunt" in held or item == "assaultvest"))
        or (is_repeat and ("torment" in held or "cantusetwice" in move.flags))
        or ("throatchop" in held and "sound" in move.flags)
        or ("healblock" in held and "heal" in move.flags)
        or ("gravity" in state.turns_left and "gravity" in move.flags)
        or (state.dex.is_champions and mon.has_acted and move.id in _FIRST_TURN_ONLY)
        or any("imprison" in foe.volatiles and move.id in foe.pp for foe in state.foe.standing())
    )


def _reach(mon: Pokemon, move: Move) -> str:
    if move.id == "curse" and "Ghost" not in mon.current_types:
        return "self"
    if move.id == "terastarstorm" and mon.species.id == "terapagosstellar":
        return "allAdjacentFoes"
    return move.target


def _is_trapped(state: BattleState, mon: Pokemon) -> bool:
    if "commanded" in mon.volatiles:
        return True
    if not mon.hp or "Ghost" in mon.current_types or state.working_item(mon) == "shedshell":
        return False
    abilities = {state.working_ability(foe) for foe in state.foe.standing()}
    return (
        not _HOLDING.isdisjoint(mon.volatiles)
        or ("shadowtag" in abilities and state.working_ability(mon) != "shadowtag")
        or ("magnetpull" in abilities and "Steel" in mon.current_types)
        or ("arenatrap" in abilities and Fighter(Scene(state), state.mine, mon).grounded)
    )
