"""What search makes of one turn, for a person to read: each good choice, with its chance."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from vgc_rl.agents.inference import predict
from vgc_rl.agents.search import OUR_KL_COEF, THEIR_KL_COEF
from vgc_rl.agents.search.solver import Floats, solve
from vgc_rl.agents.search.turn import Lookahead, PayoffMatrix
from vgc_rl.battle.choices import Choices, effect_of
from vgc_rl.battle.state import BattleState
from vgc_rl.encoder.observations import action_of
from vgc_rl.reporting.narration import describe_choice

OUR_ACTIONS = 8
THEIR_ACTIONS = 5
FOE_TEMPERATURE = 1.5
"""People are less predictable than the policy in their seat."""
LEAST_DETERMINIZATIONS = 2
LEAST_DIFFERENCE = 0.03
"""In the chance of winning. The value head's own errors show in no standard error."""
CONFIDENCE, OPTIMISM = 0.7, 0.15
"""In log-odds: what search's value is multiplied by, and what is then taken off it. They are fitted
for `pretrained` to people's games, where both sides err and the best choice is not always found."""

Pair = tuple[int, int]


def win_chance(value: float) -> float:
    """From a value between -1 and 1."""
    share = (1 + min(1.0, max(-1.0, value))) / 2
    wins, loses = math.pow(share, CONFIDENCE), math.pow(1 - share, CONFIDENCE)
    return wins / (wins + loses * math.exp(OPTIMISM))


class Rated(NamedTuple):
    pair: Pair
    choice: str
    """In words."""
    win_chance: float
    is_best: bool
    """Or within the search's noise of it."""


class Analysis(NamedTuple):
    ratings: list[Rated]
    """Best first."""
    replies: list[tuple[str, float]]
    """What the foe may do, in words, the likeliest first, with its chance."""


@dataclass
class Analyst:
    lookahead: Lookahead
    outcomes: int

    def policy(self, state: BattleState, choices: Choices) -> dict[Pair, float]:
        """Each legal pair's log-probability, the likeliest first."""
        observation = self.lookahead.encoder.encode([(state, choices)])
        log_probs = predict(self.lookahead.network, observation)[0][0].tolist()
        pairs = sorted(choices.pairs(), key=lambda pair: -log_probs[action_of(*pair)])
        return {pair: log_probs[action_of(*pair)] for pair in pairs}

    def analyse(
        self,
        state: BattleState,
        choices: Choices,
        shown: BattleState,
        rng: random.Random,
        included: Sequence[Pair] = (),
    ) -> Analysis:
        """Rate the policy's likeliest pairs, and those `included`. The foe has seen `shown`."""
        policy = self.policy(state, choices)
        pairs = distinct(state, choices, [*included, *policy])[: OUR_ACTIONS + len(included)]
        priors = np.array([policy[pair] for pair in pairs])
        count = max(LEAST_DETERMINIZATIONS, self.outcomes // (OUR_ACTIONS * THEIR_ACTIONS))
        texts = [choices.text(*pair) for pair in pairs]
        matrix = self.lookahead.payoff_matrix(state, shown, texts, (count, THEIR_ACTIONS), rng)
        foes = matrix.theirs / FOE_TEMPERATURE
        _, theirs = solve(matrix.payoffs, priors, foes, OUR_KL_COEF, THEIR_KL_COEF)
        values = np.einsum("dab,db->ad", matrix.payoffs, theirs)
        best = values[values.mean(1).argmax()]
        ratings = [
            Rated(
                pair,
                describe_choice(state, choices, *pair),
                win_chance(float(row.mean())),
                is_within_noise(row, best),
            )
            for pair, row in zip(pairs, values, strict=True)
        ]
        return Analysis(sorted(ratings, key=lambda r: -r.win_chance), _replies(matrix, theirs))


def distinct(state: BattleState, choices: Choices, pairs: Sequence[Pair]) -> list[Pair]:
    """Of those that have the same effect, the first."""
    is_one_foe, found = len(state.foe.standing()) < 2, dict[object, Pair]()
    for pair in pairs:
        options = (slot[place] for slot, place in zip(choices.slots, pair, strict=True))
        found.setdefault(tuple(effect_of(option, is_one_foe) for option in options), pair)
    return list(found.values())


def is_within_noise(values: Floats, best: Floats) -> bool:
    """Both are by determinization, in each of which they met the same dice."""
    gaps = best - values
    margin = stdtrit(len(gaps) - 1, 0.975) * gaps.std(ddof=1) / math.sqrt(len(gaps))
    lost = win_chance(float(best.mean())) - win_chance(float(values.mean()))
    return lost < LEAST_DIFFERENCE or bool(gaps.mean() < margin)


def _replies(matrix: PayoffMatrix, strategies: Floats) -> list[tuple[str, float]]:
    chances: defaultdict[str, float] = defaultdict(float)
    for replies, strategy in zip(matrix.replies, strategies.tolist(), strict=True):
        for reply, chance in zip(replies, strategy, strict=False):
            if reply.view and reply.choice:
                state, choices = reply.view
                words = describe_choice(state, choices, *choices.find(reply.choice), whose="its")
                chances[words] += chance / len(strategies)
    return sorted(chances.items(), key=lambda item: -item[1])
