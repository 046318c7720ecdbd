"""What a learner keeps of a battle: its decisions, and the rewards that followed them."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.seat import PolicyOutput, Seat, Step
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.battle.view import View, reward_for, view_of
from vgc_rl.packed_rows import PackedRows
from vgc_rl.plug_ins import finite, load_function
from vgc_rl.replays.examples import SURPRISE_STD
from vgc_rl.replays.reply_labels import reply_labels
from vgc_rl.rollout.arena import Game

MOSTLY_PADDING = ("options", "plans", "reply_plans")

Decisions = dict[int, tuple[Step, PolicyOutput]]
"""A seat's decisions, keyed by index in `Game.answers` so that the two sides can be aligned."""


class Trajectory(NamedTuple):
    """One seat's decisions that Showdown accepted and that had more than one legal choice."""

    side: int
    observations: dict[str, Any]
    """Includes the foe's actual `reply` if the network predicts it. Some are `PackedRows`."""
    actions: NDArray[np.int64]
    log_probs: NDArray[np.float32]
    values: NDArray[np.float32]
    baselines: NDArray[np.float32]
    """Improved estimates of `values`, from which the advantages and targets are computed."""
    rewards: NDArray[np.float32]
    """By default, 1 after the last decision of a win and -1 after that of a loss."""
    turns: NDArray[np.int64]
    """The turn number of each decision, and then of the state that followed the last one."""
    next_value: float
    """0 if the battle ended; if it was cut, the baseline of the decision that came next."""


def trajectory_of(game: Game, side: int, reward: str | None = None) -> Trajectory | None:
    """`reward` names a user's own function."""
    seat, decisions = game.seats[side], _decisions(game, side)
    steps = [step for step, _ in decisions.values()]
    outputs = [output for _, output in decisions.values()]
    # A user's reward may have any scale, and need not be the opposite of the foe's.
    baselines = [o.value for o in outputs] if reward else _baselines(game, side, decisions)
    next_value = 0.0
    if outputs and not game.ended:
        next_value, outputs = baselines.pop(), outputs[:-1]
    if not outputs:
        return None
    result = reward_for(side, game.winner) if game.ended else None
    if reward:
        pairs, reward_of = itertools.pairwise(_views(seat, steps, result)), load_function(reward)
        rewards = [finite(reward_of(before, after), reward) for before, after in pairs]
    else:
        rewards = [0.0] * (len(outputs) - 1) + [result or 0.0]
    batches, rows, actions, log_probs, values = zip(*outputs, strict=True)
    observations = {
        name: np.array([batch[name][row] for batch, row in zip(batches, rows, strict=True)])
        for name in batches[0]
    }
    turns = [step.turn for step in steps] + [game.turn] * game.ended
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
        np.array(baselines, np.float32),
        np.array(rewards, np.float32),
        np.array(turns, np.int64),
        next_value,
    )


def _decisions(game: Game, side: int) -> Decisions:
    places = (n for n, answers in enumerate(game.answers) if answers[side] is not None)
    answered = (step for step in game.seats[side].steps if step.choice is not None)
    return {
        place: (step, step.action.output)
        for place, step in zip(places, answered, strict=True)
        if step.action and step.action.output and not step.refused
    }


def _baselines(game: Game, side: int, decisions: Decisions) -> list[float]:
    """Returns each decision's baseline. In self-play, it averages the two seats' estimates, since
    the foe's seat sees what is hidden from ours."""
    ours = _foreseen(decisions)
    if game.match.players[0] != game.match.players[1]:
        return list(ours.values())
    theirs = _foreseen(_decisions(game, 1 - side))
    return [(value - theirs.get(place, -value)) / 2 for place, value in ours.items()]


def _foreseen(decisions: Decisions) -> dict[int, float]:
    """Returns each decision's value, plus the turn head's expected score if there is one."""
    values = {}
    for place, (_, output) in decisions.items():
        foresight = output.batch["foresight"][output.row] if "foresight" in output.batch else 0
        values[place] = output.value + SURPRISE_STD * float(foresight)
    return values


def _views(seat: Seat, decisions: list[Step], result: float | None) -> list[View]:
    """Returns the seat's view at each decision, and at the end of the battle if it ended."""
    state, views = BattleState(seat.dex, seat.role), []
    for step in seat.steps:
        track(state, step.lines, step.request)
        if any(step is decision for decision in decisions):
            views.append(view_of(state))
    return views if result is None else [*views, view_of(state, result)]
