"""One decision's search: each pair of likely actions, played in determinizations and scored."""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass
from operator import eq
from typing import NamedTuple, Self

import numpy as np

from vgc_rl.agents.inference import predict
from vgc_rl.agents.search.description import describe
from vgc_rl.agents.search.determinization import determinize
from vgc_rl.agents.search.solver import Floats
from vgc_rl.battle.choices import Choices, legal_choices
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.encoder.observations import Encoder, pair_of
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.showdown.lookahead import (
    Determinization,
    Result,
    Trial,
    play_turns,
    requests_in,
)
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import Request, prng_seed
from vgc_rl.teams.usage import Usage

NEVER = -1e9


class Reply(NamedTuple):
    choice: str | None
    log_prob: float
    view: tuple[BattleState, Choices] | None = None
    """What the foe knew, and could choose."""


class PayoffMatrix(NamedTuple):
    payoffs: Floats
    """[determinizations, our actions, their actions]"""
    theirs: Floats
    """Their policy's log-probabilities [determinizations, actions]."""
    replies: list[list[Reply]]

    @classmethod
    def joined(cls, parts: Sequence["PayoffMatrix"]) -> Self:
        payoffs, theirs, replies = zip(*parts, strict=True)
        return cls(np.concatenate(payoffs), np.concatenate(theirs), [*itertools.chain(*replies)])


@dataclass
class Lookahead:
    showdown: Showdown
    network: PolicyNetwork
    encoder: Encoder
    usage: Usage

    def payoff_matrix(
        self,
        known: BattleState,
        shown: BattleState,
        candidates: Sequence[str],
        shape: tuple[int, int],
        rng: random.Random,
    ) -> PayoffMatrix:
        """`shown` is what the foe has seen; `shape` is (determinizations, its actions in each)."""
        count, width = shape
        side = int(known.role == "p2")
        determinizations = [
            describe(determinize(known, self.usage, rng), rng) for _ in range(count)
        ]
        requests = requests_in(self.showdown, determinizations, show_hidden=True)
        replies = self._replies(shown, [pair[1 - side] for pair in requests], width)
        trials: list[Trial] = []
        cells = []
        theirs = np.full(shape, NEVER)
        for number, likeliest in enumerate(replies):
            playable = _playable(candidates, requests[number][side])
            for column, reply in enumerate(likeliest):
                # Our actions meet the same dice, so that luck cancels in comparing them.
                seed, theirs[number, column] = prng_seed(rng.getrandbits(53)), reply.log_prob
                for row, ours in enumerate(playable):
                    choices = [reply.choice, ours] if side else [ours, reply.choice]
                    trials.append({"determinization": number, "seed": seed, "choices": choices})
                    cells.append((number, row, column))
        payoffs = np.zeros((count, len(candidates), width))
        results = play_turns(self.showdown, determinizations, trials, side)
        payoffs[*np.transpose(cells)] = self._leaf_values(known, results, side)
        return PayoffMatrix(payoffs, theirs, replies)

    def replayed(
        self,
        known: BattleState,
        battles: Sequence[Determinization],
        choices: tuple[str, str],
        rng: random.Random,
    ) -> Floats:
        """The value of our choice and the foe's in each of the `battles`, with new dice."""
        side, trials = int(known.role == "p2"), list[Trial]()
        for number, requests in enumerate(requests_in(self.showdown, battles, show_hidden=True)):
            asked = zip(choices[::-1] if side else choices, requests, strict=True)
            playable = [_playable([choice], request)[0] for choice, request in asked]
            seed = prng_seed(rng.getrandbits(53))
            trials.append({"determinization": number, "seed": seed, "choices": playable})
        return self._leaf_values(known, play_turns(self.showdown, battles, trials, side), side)

    def values(self, states: Sequence[BattleState]) -> list[float]:
        _, values = predict(self.network, self.encoder.encode_situations(states))
        return values.clamp(-1, 1).tolist()

    def _replies(self, shown: BattleState, requests: list[Request], most: int) -> list[list[Reply]]:
        """The foe's likeliest choices in each determinization, by our policy in its place."""
        replies = [[Reply(None, 0.0)] for _ in requests]
        views = {
            number: (copy_state(shown), legal_choices(request))
            for number, request in enumerate(requests)
            if "wait" not in request
        }
        if not views:
            return replies
        for number, (state, _) in views.items():
            track(state, (), requests[number])
        log_probs, actions = predict(self.network, self.encoder.encode(views.values()))[0].topk(
            most
        )
        for number, best, chances in zip(views, actions.tolist(), log_probs.tolist(), strict=True):
            replies[number] = [
                Reply(views[number][1].text(*pair_of(action)), log_prob, views[number])
                for action, log_prob in zip(best, chances, strict=True)
                if log_prob > NEVER / 2
            ]
        return replies

    def _leaf_values(self, known: BattleState, results: list[Result], side: int) -> Floats:
        leaf_values = np.array(
            [0.0 if r["winner"] is None else 1 - 2 * (r["winner"] != side) for r in results], float
        )
        # Many trials come to the same, as when the dice decide nothing.
        rows: dict[tuple[str, ...], list[int]] = {}
        states = []
        for row, result in enumerate(results):
            if result["request"]:
                alike = rows.setdefault(tuple(result["lines"]), [])
                if not alike:
                    states.append(copy_state(known))
                    track(states[-1], result["lines"], result["request"])
                alike.append(row)
        if states:
            for alike, value in zip(rows.values(), self.values(states), strict=True):
                leaf_values[alike] = value
        return leaf_values


def _playable(candidates: Sequence[str], request: Request) -> list[str]:
    """A hidden trap or Imprison refuses a choice, and we choose again. For one that this `request`
    does not allow, the first candidate that it does stands in, or else the nearest legal choice."""
    choices = legal_choices(request)
    legal = dict.fromkeys(choices.text(*pair) for pair in choices.pairs())
    stand_in = next((text for text in candidates if text in legal), None)

    def nearest(text: str) -> str:
        return max(legal, key=lambda other: sum(map(eq, text.split(", "), other.split(", "))))

    return [text if text in legal else stand_in or nearest(text) for text in candidates]
