"""Turns a shard's battles into examples to clone, through the tracker and encoder used in play."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vgc_rl.agents.seat import Seat
from vgc_rl.errors import DamagedFileError
from vgc_rl.policy.encoder import Arrays, Encoder, action_of, stack
from vgc_rl.rollout.arena import reward_for
from vgc_rl.rollout.replays import Replay, Shard, read_replays
from vgc_rl.showdown.dex import Dex, load_dex
from vgc_rl.showdown.process import Showdown

HELD_OUT_EVERY = 10


class Examples(NamedTuple):
    """Each part is the contents of an `.npz` file, or empty."""

    training: bytes
    held_out: bytes
    training_count: int
    problem: str = ""


@dataclass(frozen=True)
class EncodeJob:
    shard: Shard
    battles: int = 0

    def run(self, showdown: Showdown, heartbeat: Callable[[], None]) -> Examples:
        dex = load_dex(showdown, self.shard.provenance.format)
        encoder = Encoder(dex)
        training: list[Arrays] = []
        held_out: list[Arrays] = []
        try:
            replays = read_replays(self.shard.path)
        except DamagedFileError as error:
            return Examples(b"", b"", 0, str(error))
        for number, replay in enumerate(replays):
            # Whole battles are set aside, since the turns of one battle are much alike.
            part = held_out if number % HELD_OUT_EVERY == 1 else training
            try:
                part += examples_in(replay, dex, encoder)
            except (LookupError, TypeError, ValueError) as error:
                problem = f"{self.shard.path} has a battle that cannot be read ({error!r})."
                return Examples(b"", b"", 0, problem)
            heartbeat()
        return Examples(_packed(training), _packed(held_out), len(training))


def examples_in(replay: Replay, dex: Dex, encoder: Encoder) -> Iterator[Arrays]:
    """Observations, each with the teacher's `action` and the battle's `outcome`."""
    for side, view in enumerate(replay["views"]):
        seat = Seat(dex, side, replay["seed"])
        outcome = np.array(reward_for(side, replay["winner"]), np.float32)
        for step in view or ():
            seat.receive(step["lines"], step["request"])
            if step["label"] and step["choice"] and not seat.choices.only_pair():
                action = np.array(action_of(*seat.choices.find(step["choice"])))
                yield encoder.encode(seat.state, seat.choices) | {
                    "action": action,
                    "outcome": outcome,
                }


def _packed(examples: list[Arrays]) -> bytes:
    buffer = io.BytesIO()
    if examples:
        np.savez_compressed(buffer, allow_pickle=False, **stack(examples))
    return buffer.getvalue()
