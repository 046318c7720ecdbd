"""Lists what each foe on the field might do this turn, by what is known or guessed of it.

A slot's replies have fixed places: each of four moves at either of our slots, a switch to each of
its six, and anything else. A move that takes no aim has the first of its two places.
"""

from typing import Final

from vgc_rl.battle.fighter import Fighter
from vgc_rl.battle.futility import REDIRECTION
from vgc_rl.battle.matchups import Matchups
from vgc_rl.encoder.matchup_features import chance_brought
from vgc_rl.encoder.plans import Plan, PlanWriter
from vgc_rl.encoder.tables import FeatureTable, IdTable
from vgc_rl.encoder.tokens import MOVES, NOBODY, TEAM, token_of
from vgc_rl.showdown.dex import Move

FIRST_SWITCH: Final = 2 * MOVES
OTHER: Final = FIRST_SWITCH + TEAM
REPLIES: Final = OTHER + 1

_AIMED: Final = ("normal", "any", "adjacentFoe")


class ReplyWriter:
    """Of a batch. Its three tables have a row for each reply."""

    def __init__(
        self, plans: FeatureTable, features: FeatureTable, ids: IdTable, moves: dict[str, int]
    ) -> None:
        self._plans, self._features, self._ids, self._moves = plans, features, ids, moves

    def describe(self, first_row: int, matchups: Matchups) -> None:
        writer = PlanWriter(self._plans, matchups)
        for slot, foe in enumerate(matchups.foe_slots):
            row = first_row + slot * REPLIES
            user = token_of(matchups.state, foe)
            self._start(row + OTHER, "other", user, NOBODY)
            writer.idle(foe)
            if foe is None:
                continue
            self._describe_moves(row, matchups, writer, foe)
            for coming in matchups.foes:
                if not coming.is_active and (chance := _chance_of(matchups, coming)):
                    target = token_of(matchups.state, coming)
                    self._start(row + FIRST_SWITCH + coming.mon.index, "switch", user, target)
                    self._features.put("chance_brought", chance)
                    writer.switch(coming)

    def _start(self, row: int, kind: str, user: int, target: int) -> None:
        self._plans.start_row(row)
        self._features.start_row(row)
        self._features.put(kind, 1)
        self._ids.put(row, 0, user)
        self._ids.put(row, 1, target)

    def _describe_moves(
        self, first_row: int, matchups: Matchups, writer: PlanWriter, foe: Fighter
    ) -> None:
        state, mon = matchups.state, foe.mon
        locked = mon.last_move if "twoturnmove" in mon.volatiles else state.move_lock(mon)
        for place, name in enumerate(mon.usable_moves()[:MOVES]):
            move = state.dex.moves[name]
            is_taunted = move.category == "Status" and "taunt" in mon.volatiles
            if (locked and name != locked) or is_taunted or name == mon.disabled_move:
                continue
            for slot, target in _targets(matchups, foe, move):
                row = first_row + 2 * place + slot
                self._start(row, "move", token_of(state, foe), token_of(state, target))
                self._ids.put(row, 2, self._moves[name])
                self._describe_move(
                    matchups, writer, foe, move, target, writer.move(foe, move, target)
                )

    def _describe_move(
        self,
        matchups: Matchups,
        writer: PlanWriter,
        foe: Fighter,
        move: Move,
        target: Fighter | None,
        plan: Plan,
    ) -> None:
        table = self._features
        table.put("repeats", move.id == foe.mon.last_move)
        table.put("priority", plan.priority / 3)
        table.put("protect_odds" if move.protects else "accuracy", plan.accuracy)
        table.put("stops", plan.stops)
        table.put("redirects", move.id in REDIRECTION)
        table.put("helps", move.id == "helpinghand")
        if target and target.side is not foe.side:
            table.put("before_target", matchups.acts_first(foe, plan.priority, target))
        if move.category == "Status":
            table.put("futile", plan.is_futile)
            return
        attack, deals, ko = matchups.attack(foe, move), 0.0, 0.0
        for victim in matchups.my_active:
            if attack.is_spread or victim is target:
                share = writer.share(attack, foe, victim)
                deals, ko = deals + min(1.0, share) * victim.hp, ko + (share >= 1)
        table.put("deals", deals)
        table.put("ko", ko)
        table.put("futile", not deals)
        table.put("spread", attack.is_spread)
        for ally in matchups.foe_active:
            if ally is not foe:
                table.put("ally_damage", min(1.0, writer.share(attack, foe, ally)))


def _chance_of(matchups: Matchups, coming: Fighter) -> float:
    return 1.0 if coming.mon.brought else chance_brought(matchups.state.foe)


def _targets(matchups: Matchups, foe: Fighter, move: Move) -> list[tuple[int, Fighter | None]]:
    """Each with its place among the move's two."""
    if move.target in _AIMED:
        return [(slot, ours) for slot, ours in enumerate(matchups.my_slots) if ours]
    if move.target == "adjacentAlly":
        return [(0, ally) for ally in matchups.foe_active if ally is not foe]
    return [(0, None)]
