"""Gathers indirect evidence about each foe's set from a battle's lines."""

from collections import defaultdict
from typing import NamedTuple

from vgc_rl.agents.search.clues import HP_BLUR, Act, Blow, Build, Clue, Order
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.tracker import track
from vgc_rl.battle.tracker.line import Line, effect_id
from vgc_rl.config import to_id
from vgc_rl.rules.abilities import ABILITIES
from vgc_rl.rules.scene import Scene
from vgc_rl.showdown.dex import Move

CONTRADICTED = 0.03
"""Multiplies a set's likelihood for each contradiction. Not 0, since an Illusion or a rare rule may
mislead."""
MEGA_HELD_BACK = 0.15

_HERALDS = frozenset(
    "intimidate pressure moldbreaker teravolt turboblaze unnerve fairyaura darkaura cloudnine "
    "airlock neutralizinggas airballoon".split()
)
"""Abilities and items that announce themselves on entry."""
_WEATHER_SETTERS = {name for name, ability in ABILITIES.items() if ability.weather}
_REORDERING = ("quickclaw", "quickdraw", "custapberry", "afteryou", "quash", "encore", "instruct")
_SURELY_HURT = 0.8
"""The end-of-turn HP fraction below which Leftovers would have shown. Above it, all the damage may
have come after Leftovers' step."""


class _Moment(NamedTuple):
    """A chosen move, with a copy of the battle from just before it."""

    state: BattleState
    ident: str
    move: Move
    is_spread: bool


class Evidence:
    """Evidence about each foe, keyed by `Pokemon.index` so that it lasts through a series."""

    def __init__(self) -> None:
        self.clues: defaultdict[int, list[Clue]] = defaultdict(list)
        self.silent: defaultdict[int, set[str]] = defaultdict(set)
        """Items and abilities that would have shown by now."""
        self.items: dict[int, str] = {}
        """Each foe's original item, if it has been revealed."""
        self._passed_up_mega: set[int] = set()
        self._moves: list[_Moment] = []
        self._latest: _Moment | None = None
        self._is_in_order = True
        self._odd_hits: set[Pokemon] = set()
        self._attackers: set[Pokemon] = set()

    def likelihood(self, state: BattleState, mon: Pokemon, build: Build) -> float:
        against = sum(not clue.allows(build) for clue in self.clues[mon.index])
        against += mon.item is None and build.item in self.silent[mon.index]
        against += mon.ability is None and build.ability in self.silent[mon.index]
        is_stone = mon.item is None and mon.base.id in state.dex.items[build.item or ""].megas
        held_back = is_stone and mon.index in self._passed_up_mega
        return CONTRADICTED**against * (MEGA_HELD_BACK if held_back else 1.0)

    def read(self, state: BattleState, text: str) -> None:
        """Applies one line to `state`, and records any evidence in it."""
        if not text.startswith("|"):
            return
        line = Line(text.split("|"))
        unknown = [mon for mon in state.foe.standing() if mon.item is None]
        if line.kind == "-damage" and not line.source and self._latest:
            target = state.find(line.args[0])
            before = target.hp
            track(state, [text])
            self._note_blow(state, self._latest, line.args[0], before)
        else:
            self._note(state, line)
            track(state, [text])
        for mon in unknown:
            if mon.item is not None:
                self._note_item(mon, line)

    def _note(self, state: BattleState, line: Line) -> None:
        if line.kind == "move":
            self._note_move(state, line)
        elif line.kind == "-crit":
            self._odd_hits.add(state.find(line.args[0]))
        elif line.kind == "upkeep":
            self._note_turns_end(state)
        elif line.kind == "turn":
            self._note_entrances(state)
        elif line.kind in ("switch", "drag") or _may_be_delayed_attack(line):
            self._latest = None
        elif line.kind in ("swap", "replace", "-transform"):
            self._latest, self._moves = None, []
        elif any(effect_id(arg) in _REORDERING for arg in line.args[1:2]):
            self._is_in_order = False

    def _note_move(self, state: BattleState, line: Line) -> None:
        self._latest, self._odd_hits = None, set()
        # Our own stats are unknown before any request, as in the replay that a duel resumes from.
        if line.source or state.dancer or not state.request:
            return
        ident, move = line.args[0], state.dex.moves[to_id(line.args[1])]
        mon = state.find(ident)
        if state.side(ident) is state.foe and not state.foe.gimmick_used:
            self._passed_up_mega.add(mon.index)
        for earlier in self._moves if self._is_in_order else ():
            then = earlier.state
            first, second = then.find(earlier.ident), then.find(ident)
            if earlier.ident[:2] != ident[:2] and second.index == mon.index:
                foe = first if first in then.foe.team else second
                order = Order(then, foe, Act(first, earlier.move), Act(second, move))
                self.clues[foe.index].append(order)
        self._latest = _Moment(copy_state(state), ident, move, "spread" in line.tags)
        self._moves.append(self._latest)

    def _note_blow(self, state: BattleState, moment: _Moment, ident: str, before: float) -> None:
        then, mon = moment.state, state.find(ident)
        if ident[:2] == moment.ident[:2] or moment.move.category == "Status":
            return
        user, target = then.find(moment.ident), then.find(ident)
        foe = user if user in then.foe.team else target
        if foe is user:
            self._attackers.add(state.find(moment.ident))
        if mon not in self._odd_hits:
            act, lost = Act(user, moment.move), before - mon.hp
            blow = Blow(then, foe, act, target, moment.is_spread, lost, mon.hp <= HP_BLUR)
            self.clues[foe.index].append(blow)
        self._odd_hits.add(mon)

    def _note_item(self, mon: Pokemon, line: Line) -> None:
        item = to_id(line.args[1]) if line.kind == "-enditem" else mon.item
        if line.kind == "-item" and line.source and "Frisk" not in line.source:
            self.clues[mon.index].clear()  # It got another's item; its original is unknown.
        elif item:
            self.items.setdefault(mon.index, item)
            for clue in self.clues[mon.index]:
                clue.foe.item = item if clue.foe.item is None else clue.foe.item
            for moment in self._moves:
                twin = moment.state.foe.team[mon.index]
                twin.item = item if twin.item is None else twin.item

    def _note_turns_end(self, state: BattleState) -> None:
        can_eat = all(mon in state.foe.active for mon in Scene(state).unnerving)
        for mon in state.foe.standing() if "magicroom" not in state.turns_left else ():
            silent, can_heal = self.silent[mon.index], "healblock" not in mon.volatiles
            if mon.hp < _SURELY_HURT and can_heal:
                silent.add("leftovers")
            if mon.hp < 0.49 and can_heal and can_eat:
                silent.add("sitrusberry")
            if mon in self._attackers and {"sheerforce", "magicguard"}.isdisjoint(
                mon.base.abilities
            ):
                silent.add("lifeorb")

    def _note_entrances(self, state: BattleState) -> None:
        self._moves, self._latest, self._attackers, self._is_in_order = [], None, set(), True
        weathers = set() if state.weather else _WEATHER_SETTERS
        for mon in state.foe.standing():
            if not self.silent[mon.index] >= _HERALDS:  # First entry only, as weather expires.
                self.silent[mon.index] |= _HERALDS | weathers


def _may_be_delayed_attack(line: Line) -> bool:
    return line.kind == "-end" and line.args[1].startswith("move: ")
