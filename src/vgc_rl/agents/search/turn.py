"""One decision's search: each pair of likely actions, played in determinizations and scored."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vgc_rl.agents.inference import predict
from vgc_rl.agents.search.description import describe
from vgc_rl.agents.search.determinization import determinize
from vgc_rl.agents.search.solver import Floats
from vgc_rl.battle.choices import legal_choices
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.encoder.observations import Encoder, pair_of
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.showdown.lookahead import DeterminizationError, Result, Trial, play_turns, requests_in
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import Request, prng_seed
from vgc_rl.teams.usage import Usage

NEVER = -1e9


class Reply(NamedTuple):
    choice: str | None
    log_prob: float


class PayoffMatrix(NamedTuple):
    payoffs: Floats
    """[determinizations, our actions, their actions]"""
    theirs: Floats
    """Their policy's log-probabilities [determinizations, actions]."""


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
        requests = requests_in(self.showdown, determinizations, show_traps=True)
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
        return PayoffMatrix(payoffs, theirs)

    def _replies(self, shown: BattleState, requests: list[Request], most: int) -> list[list[Reply]]:
        """The foe's likeliest choices in each determinization, by our policy in its place."""
        if all("wait" in request for request in requests):
            return [[Reply(None, 0.0)] for _ in requests]
        if any("wait" in request for request in requests):
            raise DeterminizationError("the foe has a choice in some determinizations only")
        views = [(copy_state(shown), legal_choices(request)) for request in requests]
        for (state, _), request in zip(views, requests, strict=True):
            track(state, (), request)
        log_probs, actions = predict(self.network, self.encoder.encode(views))[0].topk(most)
        return [
            [
                Reply(choices.text(*pair_of(action)), log_prob)
                for action, log_prob in zip(best, chances, strict=True)
                if log_prob > NEVER / 2
            ]
            for (_, choices), best, chances in zip(
                views, actions.tolist(), log_probs.tolist(), strict=True
            )
        ]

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
            _, values = predict(self.network, self.encoder.encode_situations(states))
            for alike, value in zip(rows.values(), values.clamp(-1, 1).tolist(), strict=True):
                leaf_values[alike] = value
        return leaf_values


def _playable(candidates: Sequence[str], request: Request) -> list[str]:
    """A trapped Pokémon's switch is refused and we choose again: the likeliest other stands in."""
    trapped = [slot for slot, entry in enumerate(request.get("active", ())) if entry.get("trapped")]
    allowed = [
        text
        for text in candidates
        if not any(text.split(", ")[slot].startswith("switch") for slot in trapped)
    ]
    if not allowed:
        raise DeterminizationError("every likely action switches a trapped Pokémon")
    return [text if text in allowed else allowed[0] for text in candidates]
