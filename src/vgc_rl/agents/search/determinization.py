"""Fills in what one side does not know of the other: who is in the back, their sets and stats."""

import functools
import itertools
import random
from collections.abc import Mapping
from dataclasses import dataclass, field

from vgc_rl.agents.search.evidence import Evidence
from vgc_rl.agents.search.sets import Candidate, candidates
from vgc_rl.battle.beliefs import barred_items, give_set, known_set
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.teams.usage import Moveset, Usage
from vgc_rl.teams.written import MOVES

ODD_BACK = 0.03
"""Added to the chance of each back pair, so that none is impossible."""
ITEM_CLASH = 1e-9


@dataclass
class Beliefs:
    known: BattleState
    usage: Usage
    evidence: Evidence = field(default_factory=Evidence)
    backs: Mapping[frozenset[int], float] = field(default_factory=dict)
    """The chance of each back pair, as foreseen at team preview."""
    recalled: Mapping[int, Moveset] = field(default_factory=dict)
    """The sets revealed in earlier games of the series, by `Pokemon.index`."""
    points: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """Spreads given by the user, in the units of `Build.points`."""

    def __post_init__(self) -> None:
        self.sets = functools.cache(self._sets)

    def draw(self, rng: random.Random) -> BattleState:
        """Returns a copy of the state with the foe's `party` and its members' sets sampled."""
        state = copy_state(self.known)
        foe, held = state.foe, set[str | None]()
        foe.party = self._party(foe, rng) if state.turn else foe.team
        for mon in rng.sample(foe.party, len(foe.party)):
            sets, weights = self.sets(mon.index)
            if mon.item is None:
                clashes = (each.moveset.item in held for each in sets)
                weights = [
                    w * (ITEM_CLASH if c else 1) for w, c in zip(weights, clashes, strict=True)
                ]
            [(moveset, build)] = rng.choices(sets, weights)
            if not mon.moves_known:
                give_set(state, mon, moveset)
            mon.base_ability = mon.base_ability or build.ability
            mon.ability, mon.stats = mon.ability or mon.base_ability, build.stats(state.dex, mon)
            held |= {mon.item} - {None}
        return state

    def _sets(self, index: int) -> tuple[list[Candidate], list[float]]:
        """Returns a foe's candidate sets, and the likelihood of the evidence under each."""
        state, mon = self.known, self.known.foe.team[index]
        known = known_set(mon)
        if earlier := self.recalled.get(index):
            moves = tuple(dict.fromkeys(known.moves + earlier.moves))[:MOVES]
            known = known._replace(ability=known.ability or earlier.ability, moves=moves)
        known = known._replace(item=known.item or self.evidence.items.get(index))
        barred = frozenset[str]() if known.item else barred_items(state, mon)
        sets = candidates(self.usage, mon.base, known, barred)
        if points := self.points.get(index):
            sets = [each._replace(build=each.build._replace(points=points)) for each in sets]
        fit = functools.cache(functools.partial(self.evidence.likelihood, state, mon))
        return sets, [fit(each.build) for each in sets]

    def _party(self, foe: Side, rng: random.Random) -> list[Pokemon]:
        on_field = [mon for mon in foe.active if mon]
        seen = [mon for mon in foe.team if mon.brought and mon not in on_field]
        unseen = [mon for mon in foe.team if mon.brought is None and mon not in on_field]
        missing = min(len(unseen), max(0, foe.size - len(on_field) - len(seen)))
        fours = [[*on_field, *seen, *more] for more in itertools.combinations(unseen, missing)]
        [party] = rng.choices(fours, [self._chance_of(four) for four in fours])
        return party[: foe.size]

    def _chance_of(self, party: list[Pokemon]) -> float:
        members = {mon.index for mon in party}
        return ODD_BACK + sum(chance for back, chance in self.backs.items() if back <= members)
