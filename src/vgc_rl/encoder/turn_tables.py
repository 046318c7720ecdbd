"""The turn model's inputs for a batch: our options and the foe's replies, as plans."""

import numpy as np
from numpy.typing import NDArray

from vgc_rl.battle.choices import MAX_OPTIONS, Choices, Kind
from vgc_rl.battle.matchups import Matchups
from vgc_rl.encoder.columns import PLAN_PLACES
from vgc_rl.encoder.plans import PlanWriter
from vgc_rl.encoder.replies import REPLIES, ReplyWriter
from vgc_rl.encoder.tables import FeatureTable, IdTable


class TurnTables:
    def __init__(self, index: dict[str, dict[str, int]], size: int) -> None:
        self._size, height = size, size * 2 * REPLIES
        self._plans = FeatureTable(PLAN_PLACES, size * 2 * MAX_OPTIONS)
        self._reply_plans, self._ids = FeatureTable(PLAN_PLACES, height), IdTable(height, 3)
        self._replies = FeatureTable(index["reply_columns"], height)
        self._writer = ReplyWriter(self._reply_plans, self._replies, self._ids, index["moves"])

    def add(self, number: int, matchups: Matchups, choices: Choices) -> None:
        """For a choice of moves."""
        writer, state = PlanWriter(self._plans, matchups), matchups.state
        for slot in range(2):
            for place, option in enumerate(choices.slots[slot]):
                self._plans.start_row((2 * number + slot) * MAX_OPTIONS + place)
                if option.kind is Kind.SWITCH:
                    writer.switch(matchups.fighters[state.mine.party[option.members[0]]])
                elif move := state.dex.moves.get(option.move):
                    writer.move(matchups.user(slot, option.gimmick), move, matchups.target(option))
                else:
                    writer.idle(matchups.my_slots[slot])
        self._writer.describe(number * 2 * REPLIES, matchups)

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        return {
            "plans": self._plans.array(self._size, 2 * MAX_OPTIONS),
            "replies": self._replies.array(self._size, 2 * REPLIES),
            "reply_ids": self._ids.array(self._size, 2 * REPLIES),
            "reply_plans": self._reply_plans.array(self._size, 2 * REPLIES),
        }
