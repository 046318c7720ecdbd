"""Holds what search infers of a foe's sets against the sets that it really had."""

from collections import Counter

from vgc_rl.agents.search.clues import Build
from vgc_rl.agents.search.notebook import Notebook
from vgc_rl.config import to_id


def true_points(dex, packed):
    """A packed set's investment in each stat, in Champions' points."""
    evs, _, ivs = ((field or ",,,,,").split(",") for field in packed.split("|")[6:9])
    if dex.is_champions:
        return tuple(int(ev or 0) for ev in evs)
    spread = zip(evs, ivs, strict=True)
    return tuple((int(iv or 31) + int(ev or 0) // 4) // 2 - 15 for ev, iv in spread)


def true_build(dex, packed):
    _, _, item, ability, _, nature = packed.split("|")[:6]
    return Build(to_id(item), to_id(ability), to_id(nature) or None, true_points(dex, packed))


def check_beliefs(seat, their_team):
    """Counts of clues and silences, and those that speak against the true set."""
    evidence, counts, wrong = Notebook.of(seat).evidence, Counter(), []
    for mon, packed in zip(seat.current_state().foe.team, their_team.split("]"), strict=True):
        truth = true_build(seat.dex, packed)
        for clue in evidence.clues[mon.index]:
            counts[type(clue).__name__] += 1
            wrong += [] if clue.allows(truth) else [clue]
        unseen = {truth.item} if mon.item is None else set()
        unseen |= {truth.ability} if mon.ability is None else set()
        counts["silence"] += len(evidence.silent[mon.index]) * bool(unseen)
        wrong += unseen & evidence.silent[mon.index]
    return counts, wrong
