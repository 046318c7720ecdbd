"""Fills in what one side does not know of the other: who is in the back, their sets and stats."""

import functools
import random

from vgc_rl.battle.beliefs import fill_in_sets
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.stats import FULL_INVESTMENT, level_50_stat, nature_factor, typical_shares
from vgc_rl.showdown.dex import STATS, Dex, Move
from vgc_rl.teams.usage import Usage

MOVES = 4
MOST_POWER = 95
"""Stronger attacks have a catch, or are one species' own."""


def determinize(known: BattleState, usage: Usage, rng: random.Random) -> BattleState:
    """A copy in which the foe's `party`, and all of its members' sets, are drawn."""
    state = copy_state(known)
    foe = state.foe
    on_field = [mon for mon in foe.active if mon]
    seen = [mon for mon in foe.team if mon.brought and mon not in on_field]
    unseen = [mon for mon in foe.team if mon.brought is None and mon not in on_field]
    back = [*seen, *rng.sample(unseen, len(unseen))][: foe.size - len(on_field)]
    foe.party = on_field + rng.sample(back, len(back))
    fill_in_sets(state, foe.party, usage, rng)
    for mon in foe.party:
        _draw_set(state.dex, mon, rng)
    return state


def _draw_set(dex: Dex, mon: Pokemon, rng: random.Random) -> None:
    """Its stats, and whatever the usage statistics left unknown. Such an item does nothing."""
    mon.base_ability = mon.base_ability or rng.choice(mon.base.abilities)
    mon.ability = mon.ability or mon.base_ability
    base = (mon.base if mon.transformed else mon.species).base_stats
    # Players mostly invest in a stat fully or not at all.
    shares = typical_shares(dex, mon.base, mon.nature)
    points = {stat: FULL_INVESTMENT * (rng.random() < shares.get(stat, 0)) for stat in STATS}
    mon.stats = {
        stat: level_50_stat(base[stat], stat, points[stat], nature_factor(dex, mon.nature, stat))
        for stat in STATS
    }
    if not mon.moves_known:
        category = "Physical" if base["atk"] >= base["spa"] else "Special"
        attacks = (_plain_attack(dex, kind, category) for kind in mon.base.types)
        for move in (*filter(None, attacks), dex.moves["protect"]):
            if len(mon.pp) < MOVES:
                mon.pp.setdefault(move.id, move.pp)


@functools.cache
def _plain_attack(dex: Dex, kind: str, category: str) -> Move | None:
    """A reliable attack of that type, whether or not the species learns it."""
    plain = (
        move
        for move in dex.moves.values()
        if (move.type, move.category, move.target, move.priority, move.hits)
        == (kind, category, "normal", 0, 1)
        and move.accuracy == 1
        and move.power <= MOST_POWER
        and "metronome" in move.flags
        and "charge" not in move.flags
    )
    return max(plain, key=lambda move: (move.power, move.id), default=None)
