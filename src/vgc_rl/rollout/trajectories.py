"""What a learner keeps of a battle: its decisions, and the rewards that followed them."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.seat import Seat, Step
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.battle.view import View, reward_for, view_of
from vgc_rl.packed_rows import PackedRows
from vgc_rl.plug_ins import finite, load_function
from vgc_rl.replays.reply_labels import reply_labels
from vgc_rl.rollout.arena import Game

MOSTLY_PADDING = ("options", "plans", "reply_plans")


class Trajectory(NamedTuple):
    """One seat's decisions that were really played, and had an alternative."""

    side: int
    observations: dict[str, Any]
    """With the foe's real `reply`, for a network that predicts it. Some are `PackedRows`."""
    actions: NDArray[np.int64]
    log_probs: NDArray[np.float32]
    values: NDArray[np.float32]
    rewards: NDArray[np.float32]
    """By default, 1 after the last decision of a win and -1 after that of a loss."""
    turns: NDArray[np.int64]
    """Of each decision, and then of what followed the last."""
    next_value: float
    """0 if the battle ended; if it was cut, the value of the decision that came next."""


def trajectory_of(game: Game, side: int, reward: str | None = None) -> Trajectory | None:
    """`reward` names a user's own function."""
    seat = game.seats[side]
    decisions = [step for step in seat.steps if _is_decision(step)]
    outputs = [step.action.output for step in decisions if step.action and step.action.output]
    next_value = outputs.pop().value if outputs and not game.ended else 0.0
    if not outputs:
        return None
    result = reward_for(side, game.winner) if game.ended else None
    if reward:
        pairs, reward_of = itertools.pairwise(_views(seat, result)), load_function(reward)
        rewards = [finite(reward_of(before, after), reward) for before, after in pairs]
    else:
        rewards = [0.0] * (len(outputs) - 1) + [result or 0.0]
    batches, rows, actions, log_probs, values = zip(*outputs, strict=True)
    observations = {
        name: np.array([batch[name][row] for batch, row in zip(batches, rows, strict=True)])
        for name in batches[0]
    }
    turns = [step.turn for step in decisions] + [game.turn] * game.ended
    if "replies" in observations:
        observations["reply"] = reply_labels(observations, turns[:-1], game.seats[1 - side])
    return Trajectory(
        side,
        {
            name: PackedRows.of(a) if name in MOSTLY_PADDING else a
            for name, a in observations.items()
        },
        np.array(actions, np.int64),
        np.array(log_probs, np.float32),
        np.array(values, np.float32),
        np.array(rewards, np.float32),
        np.array(turns, np.int64),
        next_value,
    )


def _is_decision(step: Step) -> bool:
    return bool(step.action and step.action.output and not step.refused)


def _views(seat: Seat, result: float | None) -> list[View]:
    """At each decision, and at the end if there was one."""
    state, views = BattleState(seat.dex, seat.role), []
    for step in seat.steps:
        track(state, step.lines, step.request)
        if _is_decision(step):
            views.append(view_of(state))
    return views if result is None else [*views, view_of(state, result)]
