"""Describes a determinized battle, for Showdown to build."""

import functools
import math
import random
from typing import Any

from vgc_rl.battle.state import BattleState, DelayedMove, Pokemon, Side
from vgc_rl.battle.stats import FULL_INVESTMENT, level_50_stat, nature_factor
from vgc_rl.battle.tracker.field import HAZARDS
from vgc_rl.rules.status import LONGEST_FREEZE, turns_to_waking
from vgc_rl.showdown.dex import STATS, Dex, Species
from vgc_rl.showdown.lookahead import Determinization

VOLATILE_TURNS = {
    "disable": 4,
    "encore": 3,
    "healblock": 2,
    "magnetrise": 5,
    "mustrecharge": 2,
    "partiallytrapped": 5,
    "syrupbomb": 4,
    "taunt": 3,
    "throatchop": 2,
    "twoturnmove": 2,
    "uproar": 3,
    "yawn": 2,
}
"""Each volatile's duration in turns, counting the turn recorded in `Pokemon.volatiles`."""
_FROM_A_FOE = ("leechseed", "octolock", "syrupbomb", "yawn", "attract", "saltcure", "curse")
ALL_POINTS = 66

Facts = dict[str, Any]


def describe(state: BattleState, rng: random.Random) -> Determinization:
    """`state` must have a `party` on both sides. Hidden timers are drawn from `rng`."""
    sides = [state.mine, state.foe] if state.role == "p1" else [state.foe, state.mine]
    writer = _Writer(state, sides, rng)
    return {
        "format": state.dex.format,
        "turn": state.turn,
        "weather": state.weather,
        "terrain": state.terrain,
        "turns_left": state.turns_left,
        "sides": [writer.side(side) for side in sides],
    }


class _Writer:
    def __init__(self, state: BattleState, sides: list[Side], rng: random.Random) -> None:
        self._state, self._sides, self._rng = state, sides, rng
        self._places = {mon: (n, i) for n, s in enumerate(sides) for i, mon in enumerate(s.party)}
        # A replacement is chosen after this turn's timers have run.
        self._coming_turn = state.turn + ("forceSwitch" in state.request)

    def side(self, side: Side) -> Facts:
        can_replace = "forceSwitch" in self._state.request and any(m.hp for m in side.party[2:])
        return {
            "members": [self._member(side, mon) for mon in side.party],
            "conditions": {
                name: {"layers" if name in HAZARDS else "duration": count}
                for name, count in side.conditions.items()
            },
            "delayed": [facts for each in side.delayed if (facts := self._delayed(each))],
            "gimmick_used": side.gimmick_used,
            "faints": side.faints,
            "replacing": [can_replace and not mon.hp for mon in side.party[:2]],
        }

    def _delayed(self, delayed: DelayedMove) -> Facts | None:
        """Describes a delayed move; `None` if it was credited to an Illusion's absent original."""
        move, (side, index), slot, turn = delayed
        user = self._places.get(self._sides[side].team[index])
        duration = turn - self._coming_turn + 1
        return {"move": move, "user": user, "slot": slot, "duration": duration} if user else None

    def _member(self, side: Side, mon: Pokemon) -> Facts:
        assert mon.stats
        fallen = next((name[6:] for name in mon.volatiles if name.startswith("fallen")), "")
        slow_turns = max(1, 6 - self._age(mon, "slowstart")) if "slowstart" in mon.volatiles else 0
        return {
            "name": mon.name,
            "base": mon.base.id,
            "species": mon.species.id,
            "level": mon.level,
            "gender": mon.gender,
            "nature": mon.nature or _nature_behind(self._state.dex, mon),
            "stats": mon.stats,
            "stats_forme": (mon.base if mon.transformed else mon.species).id,
            "altered_stats": mon.altered_stats,
            "hp": self._hp(side, mon, mon.stats["hp"]),
            "status": mon.status,
            "status_state": self._status_state(mon),
            "item": mon.item or "",
            "base_ability": mon.base_ability,
            "ability": mon.ability,
            "ability_state": {
                "fallen": int(fallen) if fallen.isdecimal() else 0,
                "protean": "protean" in mon.volatiles,
                "libero": "protean" in mon.volatiles,
                "unnerved": mon in side.active,
                "counter": slow_turns,
            },
            "pp": mon.pp,
            "own_moves": list(mon.own_moves[0]) if mon.transformed and mon.own_moves else [],
            "types": mon.types,
            "added_type": mon.added_type,
            "tera_type": mon.tera_type,
            "terastallized": mon.terastallized,
            "transformed": mon.transformed,
            "boosts": mon.boosts,
            "times_hit": mon.times_hit,
            "has_acted": mon.has_acted,
            "just_failed": mon.failed_turn == self._state.turn - 1,
            "last_move": mon.last_move,
            "volatiles": self._volatiles(side, mon) if mon.hp and mon in side.active else {},
        }

    def _hp(self, side: Side, mon: Pokemon, most: int) -> int:
        """Returns HP in points. A foe's is shown in percent, rounded down in Champions, else up."""
        share = mon.hp
        if side is self._state.foe and 0 < share < 1:
            share += 0.005 if self._state.dex.is_champions else -0.005
        return max(1, round(share * most)) if mon.hp else 0

    def _status_state(self, mon: Pokemon) -> Facts:
        if mon.status == "slp":
            return {"time": self._rng.choice(turns_to_waking(self._state.dex, mon))}
        return {"time": LONGEST_FREEZE - mon.status_turns, "stage": mon.status_turns}

    def _volatiles(self, side: Side, mon: Pokemon) -> dict[str, Facts]:
        state = self._state
        found = {name: self._volatile(side, mon, name) for name in mon.volatiles}
        found = {
            n: facts
            for n, facts in found.items()
            if not n.startswith(("fallen", "protean", "slow"))
        }
        if mon.protect_streak:
            found["stall"] = {"counter": 3**mon.protect_streak, "duration": 1}
        if lock := state.choice_lock(mon):
            found["choicelock"] = {"move": lock}
        if mon.lost_item and mon.ability == "unburden" and not mon.item:
            found["unburden"] = {}
        if "twoturnmove" in found:
            found[mon.last_move] = {"duration": 1, "targetLoc": mon.aim or self._rng.choice((1, 2))}
        elif side is state.mine and "active" in state.request:
            # A locked move such as Outrage shows only in the request, as one move with no target.
            [first, *others] = state.request["active"][side.party.index(mon)]["moves"]
            if not others and "target" not in first and first["id"] in mon.pp:
                found["lockedmove"] = {"move": first["id"], "duration": 1, "trueDuration": 1}
        return found

    def _volatile(self, side: Side, mon: Pokemon, name: str) -> Facts:
        assert mon.stats
        facts: Facts = {}
        age = self._age(mon, name)
        if name in VOLATILE_TURNS:
            facts["duration"] = max(1, VOLATILE_TURNS[name] - age)
        place = self._places.get(mon.captors[name]) if name in mon.captors else None
        if place and (name != "leechseed" or place[1] < 2):  # Leech Seed outlasts its user.
            facts["captor"] = place
        elif name in _FROM_A_FOE:
            facts["captor"] = 1 - self._sides.index(side), self._rng.randrange(2)
        details: dict[str, Facts] = {
            "confusion": {"time": max(1, self._rng.randint(2, 5) - age)},
            "disable": {"move": mon.disabled_move},
            "encore": {"move": mon.last_move},
            "partiallytrapped": {"boundDivisor": 8, "effect": self._binding_move(mon)},
            "perishsong": {"duration": mon.perish_count},
            "protosynthesis": self._paradox(mon, self._state.weather != "sunnyday"),
            "quarkdrive": self._paradox(mon, self._state.terrain != "electricterrain"),
            "stockpile": {"layers": mon.stockpiles or 1, "def": 0, "spd": 0},
            "substitute": {"hp": mon.stats["hp"] // 4},
            "twoturnmove": {"move": mon.last_move},
        }
        return facts | details.get(name, {})

    def _age(self, mon: Pokemon, volatile: str) -> int:
        return self._coming_turn - mon.volatiles[volatile]

    def _binding_move(self, mon: Pokemon) -> str:
        captor, moves = mon.captors.get("partiallytrapped"), self._state.dex.moves
        known = captor.pp if captor else ()
        return next((m for m in known if moves[m].volatile == "partiallytrapped"), "infestation")

    def _paradox(self, mon: Pokemon, lacks_field: bool) -> Facts:
        return {"bestStat": mon.paradox_stat, "fromBooster": lacks_field or mon.lost_item}


def _nature_behind(dex: Dex, mon: Pokemon) -> str:
    """Infers the nature from the stats. Requests omit it, but a Mega's stats depend on it."""
    if not (dex.is_champions and mon.stats) or mon.transformed:
        return ""
    return _nature_for(dex, mon.species, tuple(mon.stats[stat] for stat in STATS))


@functools.lru_cache(maxsize=1024)
def _nature_for(dex: Dex, species: Species, stats: tuple[int, ...]) -> str:
    """Returns the nature that fits `stats` with the fewest points unspent; empty if none fits."""

    def points_behind(stat: str, value: int, nature: str) -> float:
        base, factor = species.base_stats[stat], nature_factor(dex, nature, stat)
        tried = range(FULL_INVESTMENT + 1)
        return next((n for n in tried if level_50_stat(base, stat, n, factor) == value), math.inf)

    def misfit(nature: str) -> float:
        spent = sum(points_behind(*each, nature) for each in zip(STATS, stats, strict=True))
        return ALL_POINTS - spent if spent <= ALL_POINTS else math.inf

    nature = min(dex.natures, key=misfit)
    return nature if misfit(nature) < math.inf else ""
