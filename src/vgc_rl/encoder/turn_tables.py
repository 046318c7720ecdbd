"""The turn model's inputs for a batch: our options and the foe's replies, as plans."""

import numpy as np
from numpy.typing import NDArray

from vgc_rl.battle.choices import MAX_OPTIONS, Choices, Kind
from vgc_rl.encoder.columns import PLAN_PLACES
from vgc_rl.encoder.plans import PlanWriter
from vgc_rl.encoder.replies import REPLIES, ReplyWriter
from vgc_rl.encoder.tables import FeatureTable, IdTable
from vgc_rl.rules.effects import OptionEffects
from vgc_rl.rules.matchups import Matchups


class TurnTables:
    def __init__(self, index: dict[str, dict[str, int]], size: int) -> None:
        self._size, height = size, size * 2 * REPLIES
        self._plans = FeatureTable(PLAN_PLACES, size * 2 * MAX_OPTIONS)
        self._reply_plans, self._ids = FeatureTable(PLAN_PLACES, height), IdTable(height, 3)
        self._replies = FeatureTable(index["reply_columns"], height)
        self._writer = ReplyWriter(self._reply_plans, self._replies, self._ids, index["moves"])

    def add(
        self, number: int, matchups: Matchups, choices: Choices, effects: OptionEffects
    ) -> None:
        """Adds one decision, which must be a regular turn and not a preview or a replacement."""
        writer, table = PlanWriter(matchups), self._plans
        for slot, occupant in enumerate(matchups.my_slots):
            for place, option in enumerate(choices.slots[slot]):
                table.start_row((2 * number + slot) * MAX_OPTIONS + option.number)
                if occupant and option.kind is Kind.SWITCH:
                    coming = matchups.state.mine.party[option.members[0]]
                    writer.switch(table, occupant, matchups.fighters[coming])
                elif effect := effects[slot][place]:
                    writer.move(table, effect)
                else:
                    writer.idle(table, occupant)
        self._writer.describe(number * 2 * REPLIES, matchups, writer)

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        return {
            "plans": self._plans.array(self._size, 2 * MAX_OPTIONS),
            "replies": self._replies.array(self._size, 2 * REPLIES),
            "reply_ids": self._ids.array(self._size, 2 * REPLIES),
            "reply_plans": self._reply_plans.array(self._size, 2 * REPLIES),
        }
