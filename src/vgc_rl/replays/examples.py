"""Turns a shard's battles into examples to clone, through the tracker and encoder used in play."""

import functools
import io
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.roster import Link
from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.battle.choices import MAX_OPTIONS, Choices
from vgc_rl.battle.view import reward_for
from vgc_rl.encoder.observations import Arrays
from vgc_rl.errors import DamagedFileError
from vgc_rl.learning.advantages import advantages
from vgc_rl.policy.architecture import Architecture
from vgc_rl.replays.human import examples as human_examples
from vgc_rl.replays.reply_labels import reply_labels
from vgc_rl.replays.shards import HUMAN, RecordedStep, Replay, Row, Shard, read_games, read_replays
from vgc_rl.showdown.dex import Dex, load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.usage import parse_usage

HELD_OUT_EVERY = 10
SEARCH_PREFIX = "search-"
"""The prefix of the name of a teacher that uses search."""
GAE_LAMBDA = 0.5
SURPRISE_STD = 0.33
"""The typical standard deviation in PPO of the surprise (value target minus value).

PPO scales surprises to unit variance, so this is the unit of the turn head's scores.
"""


class Examples(NamedTuple):
    """A shard's encoded examples. Each split is the contents of an `.npz` file, or empty."""

    training: bytes
    held_out: bytes
    training_count: int
    problem: str = ""


@dataclass(frozen=True)
class EncodeJob:
    shard: Shard
    contents: bytes
    """The shard's file, so that a worker needs no access to it."""
    architecture: Architecture
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> Examples:
        dex = load_dex(showdown, self.shard.provenance.format)
        try:
            if self.shard.provenance.teacher == HUMAN:
                usage = parse_usage(dex, self.architecture.beliefs)
                encoder = self.architecture.encoder(dex)
                return _split(
                    read_games(self.shard.path, self.contents),
                    lambda games: human_examples.examples_in(games, usage, encoder, link.heartbeat),
                )
            return _split(
                read_replays(self.shard.path, self.contents),
                functools.partial(
                    examples_in,
                    dex=dex,
                    architecture=self.architecture,
                    heartbeat=link.heartbeat,
                    is_search=self.shard.provenance.teacher.startswith(SEARCH_PREFIX),
                ),
            )
        except DamagedFileError as error:
            return Examples(b"", b"", 0, str(error))
        except (LookupError, TypeError, ValueError) as error:
            problem = f"{self.shard.path} has a battle that cannot be read ({error!r})."
            return Examples(b"", b"", 0, problem)


def _split(battles: list[Row], encode: Callable[[list[Row]], Arrays]) -> Examples:
    """Splits into training and held-out examples by battle, since a battle's turns correlate."""
    held_out = encode(battles[1::HELD_OUT_EVERY])
    del battles[1::HELD_OUT_EVERY]
    training = encode(battles)
    return Examples(_packed(training), _packed(held_out), len(training["outcome"]))


class _View(NamedTuple):
    seat: Seat
    foe: Seat
    steps: list[RecordedStep]
    outcome: float
    battle: int
    side: int


class _Label(NamedTuple):
    view: int
    turn: int
    action: int
    step: RecordedStep
    choices: Choices


def examples_in(
    replays: Iterable[Replay],
    dex: Dex,
    architecture: Architecture,
    heartbeat: Callable[[], None] = lambda: None,
    is_search: bool = False,
) -> Arrays:
    """Returns observations with the teacher's `action`, the `outcome`, `battle`, `side` and `turn`.

    A neural teacher's examples also have its `chances` and `value`, and the turn head's targets:
    the `surprise` and the foe's `reply`.
    """
    views = [
        _View(seats[side], seats[1 - side], steps, reward_for(side, replay["winner"]), n, side)
        for n, replay in enumerate(replays)
        for seats in [(Seat(dex, 0, seed=0), Seat(dex, 1, seed=0))]
        for side, steps in enumerate(replay["views"])
        if steps
    ]
    encoder = architecture.encoder(dex)
    batches, labels = [encoder.encode(())], []
    # All battles advance together, since a state is valid only until its next step.
    for number in range(max((len(view.steps) for view in views), default=0)):
        asked = []
        for place, (seat, _, steps, *_) in enumerate(views):
            for step in steps[number : number + 1]:
                seat.receive(step["lines"], step["request"])
                if not step["choice"]:
                    continue
                pair = seat.choices.find(step["choice"])
                seat.answer(JointAction(*pair))
                if step["label"] and not seat.choices.only_pair():
                    turn, action = seat.steps[-1].turn, seat.choices.action_of(*pair)
                    labels.append(_Label(place, turn, action, step, seat.choices))
                    asked.append((seat.state, seat.choices))
        batches.append(encoder.encode(asked))
        heartbeat()
    by_battle = np.argsort([label.view for label in labels], stable=True)
    labels = [labels[row] for row in by_battle]
    examples = {n: np.concatenate([batch[n] for batch in batches])[by_battle] for n in batches[0]}
    examples["action"] = np.array([label.action for label in labels], np.int64)
    examples["outcome"] = np.array([views[label.view].outcome for label in labels], np.float32)
    places = [(views[label.view].battle, views[label.view].side, label.turn) for label in labels]
    examples |= human_examples.place_columns(places)
    if labels and "value" in labels[0].step:
        values = _agreed_values(labels, views) if is_search else [x.step["value"] for x in labels]
        examples |= _opinions(examples, labels, views, np.array(values, np.float32))
    return examples


def _agreed_values(labels: list[_Label], views: list[_View]) -> list[float]:
    """Returns value targets: half the difference between the two seats' search values.

    A search overrates its own side, and each round of distillation would add to that bias. It
    cancels between the seats. A decision with no counterpart takes the seat's next value.
    """
    keys = [
        (views[label.view].battle, label.turn, views[label.view].side)
        if "forceSwitch" not in (label.step["request"] or ())
        else None
        for label in labels
    ]
    searched = {key: label.step["value"] for key, label in zip(keys, labels, strict=True) if key}
    latest, values = {place: view.outcome for place, view in enumerate(views)}, []
    for key, label in zip(reversed(keys), reversed(labels), strict=True):
        if key and (theirs := searched.get((*key[:2], 1 - key[2]))) is not None:
            latest[label.view] = (label.step["value"] - theirs) / 2
        values.append(latest[label.view])
    return values[::-1]


def _opinions(
    examples: Arrays, labels: list[_Label], views: list[_View], values: NDArray[np.float32]
) -> Arrays:
    chances = np.zeros((len(labels), MAX_OPTIONS**2), np.float16)
    for row, label in zip(chances, labels, strict=True):
        for choice, chance in label.step["chances"].items():
            row[label.choices.action_of(*label.choices.find(choice))] = chance
    estimates, replies = np.zeros_like(values), np.zeros((len(labels), 2), np.int64)
    for view, group in itertools.groupby(range(len(labels)), lambda row: labels[row].view):
        rows = list(group)
        no_rewards, no_discounts = np.zeros_like(values[rows]), np.ones_like(values[rows])
        estimates[rows] = advantages(
            values[rows], no_rewards, views[view].outcome, no_discounts, GAE_LAMBDA
        )
        if "replies" in examples:
            listed = {name: examples[name][rows] for name in ("replies", "reply_ids")}
            replies[rows] = reply_labels(listed, [labels[r].turn for r in rows], views[view].foe)
    return {
        "chances": chances,
        "value": values,
        "surprise": estimates / SURPRISE_STD,
        "reply": replies,
    }


def _packed(examples: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    if len(examples["outcome"]):
        np.savez_compressed(buffer, **examples)
    return buffer.getvalue()
