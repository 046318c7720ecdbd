"""Turns a shard's battles into examples to clone, through the tracker and encoder used in play."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from vgc_rl.agents.roster import Link
from vgc_rl.agents.seat import Seat
from vgc_rl.battle.view import reward_for
from vgc_rl.encoder.observations import Arrays, action_of
from vgc_rl.errors import DamagedFileError
from vgc_rl.policy.architecture import Architecture
from vgc_rl.replays.human import examples as human_examples
from vgc_rl.replays.shards import HUMAN, Replay, Row, Shard, read_games, read_replays
from vgc_rl.showdown.dex import Dex, load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.usage import parse_usage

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
                lambda replays: examples_in(replays, dex, self.architecture, link.heartbeat),
            )
        except DamagedFileError as error:
            return Examples(b"", b"", 0, str(error))
        except (LookupError, TypeError, ValueError) as error:
            problem = f"{self.shard.path} has a battle that cannot be read ({error!r})."
            return Examples(b"", b"", 0, problem)


def _split(battles: list[Row], encode: Callable[[list[Row]], Arrays]) -> Examples:
    """Whole battles are set aside, since the turns of one battle are much alike."""
    held_out = encode(battles[1::HELD_OUT_EVERY])
    del battles[1::HELD_OUT_EVERY]
    training = encode(battles)
    return Examples(_packed(training), _packed(held_out), len(training["outcome"]))


def examples_in(
    replays: Iterable[Replay],
    dex: Dex,
    architecture: Architecture,
    heartbeat: Callable[[], None] = lambda: None,
) -> Arrays:
    """Observations, with the teacher's `action` and the battle's `outcome`."""
    views = [
        (Seat(dex, side, seed=0), view, reward_for(side, replay["winner"]))
        for replay in replays
        for side, view in enumerate(replay["views"])
        if view
    ]
    encoder = architecture.encoder(dex)
    batches, labels = [encoder.encode(())], []
    # All battles advance together, since a state is good only until its next step.
    for number in range(max((len(view) for _, view, _ in views), default=0)):
        asked = []
        for place, (seat, view, outcome) in enumerate(views):
            for step in view[number : number + 1]:
                seat.receive(step["lines"], step["request"])
                if step["label"] and step["choice"] and not seat.choices.only_pair():
                    labels.append((place, action_of(*seat.choices.find(step["choice"])), outcome))
                    asked.append((seat.state, seat.choices))
        batches.append(encoder.encode(asked))
        heartbeat()
    places, actions, outcomes = np.array(labels).reshape(-1, 3).T
    examples = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
    examples |= {"action": actions.astype(np.int64), "outcome": outcomes.astype(np.float32)}
    by_battle = places.argsort(stable=True)
    return {name: column[by_battle] for name, column in examples.items()}


def _packed(examples: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    if len(examples["outcome"]):
        np.savez_compressed(buffer, **examples)
    return buffer.getvalue()
