"""Lists what each foe on the field might do this turn, by what is known or guessed of it.

Each foe slot has 15 fixed rows: 4 moves x our 2 slots, a switch to each of its 6 team members, and
one for anything else. A move that takes no target uses the first of its two rows.
"""

from typing import Final

from vgc_rl.encoder.matchup_features import chance_brought
from vgc_rl.encoder.plans import PlanWriter
from vgc_rl.encoder.tables import FeatureTable, IdTable
from vgc_rl.encoder.tokens import MOVES, NOBODY, TEAM, token_of
from vgc_rl.rules.active_move import AIMED
from vgc_rl.rules.effects import Effect
from vgc_rl.rules.fighter import Fighter
from vgc_rl.rules.matchups import Matchups
from vgc_rl.rules.status import is_forbidden
from vgc_rl.showdown.dex import Move

FIRST_SWITCH: Final = 2 * MOVES
OTHER: Final = FIRST_SWITCH + TEAM
REPLIES: Final = OTHER + 1


class ReplyWriter:
    """Writes the foe's replies for a batch. Each of its three tables has a row for each reply."""

    def __init__(
        self, plans: FeatureTable, features: FeatureTable, ids: IdTable, moves: dict[str, int]
    ) -> None:
        self._plans, self._features, self._ids, self._moves = plans, features, ids, moves

    def describe(self, first_row: int, matchups: Matchups, writer: PlanWriter) -> None:
        for slot, foe in enumerate(matchups.foe_slots):
            row = first_row + slot * REPLIES
            user = token_of(matchups.state, foe)
            self._start(row + OTHER, "other", user, NOBODY)
            writer.idle(self._plans, foe)
            if foe is None:
                continue
            self._describe_moves(row, matchups, writer, foe)
            for coming in matchups.foes:
                if not coming.is_active and (chance := _chance_of(matchups, coming)):
                    target = token_of(matchups.state, coming)
                    self._start(row + FIRST_SWITCH + coming.mon.index, "switch", user, target)
                    self._features.put("chance_brought", chance)
                    writer.switch(self._plans, foe, coming)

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
            if (locked and name != locked) or is_forbidden(mon, move):
                continue
            for slot, target in _targets(matchups, foe, move):
                row = first_row + 2 * place + slot
                self._start(row, "move", token_of(state, foe), token_of(state, target))
                self._ids.put(row, 2, self._moves[name])
                effect = Effect(matchups, foe, matchups.move(foe, move), target)
                writer.move(self._plans, effect)
                self._describe_move(writer, effect)

    def _describe_move(self, writer: PlanWriter, effect: Effect) -> None:
        table, matchups, foe, move = self._features, effect.matchups, effect.user, effect.move
        table.put("repeats", move.id == foe.mon.last_move)
        table.put("priority", move.priority / 3)
        table.put("protect_odds", effect.protect_chance)
        table.put("accuracy", 0.0 if effect.protect_chance else effect.accuracy)
        table.put("redirects", move.redirects)
        table.put("helps", move.helps)
        table.put("futile", effect.failure_chance)
        table.put("spread", move.is_attack and move.is_spread)
        if effect.aim and effect.aim.side is not foe.side:
            table.put("before_target", matchups.acts_first(foe, move.priority, effect.aim))
        deals = ko = stops = 0.0
        for hit in effect.hits:
            token = token_of(matchups.state, hit.target)
            share = writer.shares(move, foe)[token] if move.is_attack else 0.0
            if hit.target.side is foe.side:
                table.put("ally_damage", min(1.0, share))
            else:
                deals, ko = deals + min(1.0, share) * hit.target.hp, ko + (share >= 1)
                stops = max(stops, hit.stops)
        table.put("deals", deals)
        table.put("ko", ko)
        table.put("stops", stops)


def _chance_of(matchups: Matchups, coming: Fighter) -> float:
    return 1.0 if coming.mon.brought else chance_brought(matchups.state.foe)


def _targets(matchups: Matchups, foe: Fighter, move: Move) -> list[tuple[int, Fighter | None]]:
    """Returns the move's possible targets, each with its offset (0 or 1) in the move's two rows."""
    if move.target in AIMED:
        return [(slot, ours) for slot, ours in enumerate(matchups.my_slots) if ours]
    if move.target == "adjacentAlly":
        return [(0, ally) for ally in matchups.foe_active if ally is not foe]
    return [(0, None)]
