"""Describes how each of our Pokémon fares against each opposing one."""

from typing import Final

from vgc_rl.battle.state import Side
from vgc_rl.encoder.tables import FeatureTable
from vgc_rl.encoder.tokens import TEAM
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.matchups import Matchups


class _Columns:
    """The column names for one direction of a matchup."""

    def __init__(self, whose: str) -> None:
        self.deals, self.ko = f"{whose}_deals", f"{whose}_ko"
        self.physical, self.spread = f"{whose}_physical", f"{whose}_spread"
        self.quick_deals, self.quick_ko = f"{whose}_quick_deals", f"{whose}_quick_ko"
        self.active, self.flinches = f"{whose}_active", f"{whose}_flinches"


_OURS: Final = _Columns("ours")
_THEIRS: Final = _Columns("theirs")


def describe_matchups(table: FeatureTable, first_row: int, matchups: Matchups) -> None:
    """Writes a row for each pair that may still meet, at offset 6 x our index + their index."""
    our_chance, their_chance = (
        chance_brought(matchups.state.mine),
        chance_brought(matchups.state.foe),
    )
    for ours in matchups.mine:
        for theirs in matchups.foes:
            table.start_row(first_row + ours.mon.index * TEAM + theirs.mon.index)
            chance = 1.0 if ours.mon.brought else our_chance
            table.put("chance", chance if theirs.mon.brought else chance * their_chance)
            table.put("faster", 2 * matchups.outspeeds(ours, theirs) - 1)
            _describe_threat(table, _OURS, matchups, ours, theirs)
            _describe_threat(table, _THEIRS, matchups, theirs, ours)


def chance_brought(side: Side) -> float:
    """Returns the chance that a Pokémon not yet seen in battle was brought."""
    seen = unknown = 0
    for mon in side.team:
        seen, unknown = seen + (mon.brought is True), unknown + (mon.brought is None)
    return ((side.size or len(side.team)) - seen) / max(1, unknown)


def _describe_threat(
    table: FeatureTable, names: _Columns, matchups: Matchups, user: Fighter, target: Fighter
) -> None:
    threat = matchups.threat(user, target)
    table.put(names.active, user.is_active)
    if threat.attack is None:
        return
    table.put(names.deals, threat.dealt / target.hp)
    table.put(names.ko, threat.ko)
    table.put(names.physical, threat.attack.physical)
    table.put(names.spread, threat.attack.is_spread)
    table.put(names.quick_deals, threat.quick_dealt / target.hp)
    table.put(names.quick_ko, threat.quick_ko)
    table.put(names.flinches, threat.flinches)
