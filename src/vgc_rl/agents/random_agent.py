"""Plays any legal pair."""

from collections.abc import Sequence

from vgc_rl.agents.seat import JointAction, Seat


class RandomAgent:
    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        return [JointAction(*seat.rng.choice(seat.choices.pairs())) for seat in seats]
