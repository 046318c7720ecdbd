"""What search makes of one turn, for a person to read: each good choice, with its chance."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from vgc_rl.agents.search.lookahead import Floats, Lookahead, Pair, distinct
from vgc_rl.agents.search.playouts import Playouts
from vgc_rl.agents.search.race import Race
from vgc_rl.agents.search.scenarios import Scenarios, Situation
from vgc_rl.agents.search.thinking import finish
from vgc_rl.battle.choices import Choices
from vgc_rl.coach.calibration import Calibration
from vgc_rl.reporting.narration import describe_choice

OUR_ACTIONS = 8
REPLIES = 3
LEAST_SCENARIOS = 2
SCENARIOS_A_DETERMINIZATION = 3
LEAST_DIFFERENCE = 0.03
"""In the chance of winning. The value head's own errors show in no standard error."""


class Rated(NamedTuple):
    pair: Pair
    choice: str
    """In words."""
    win_chance: float
    is_best: bool
    """Or within the search's noise of it."""
    value: float
    """From -1 to 1, as the network counts it."""


class Analysis(NamedTuple):
    ratings: list[Rated]
    """Best first."""
    replies: list[tuple[str, float]]
    """What the foe may do, in words, the likeliest first, with its chance."""


@dataclass
class Analyst:
    lookahead: Lookahead
    outcomes: int
    win_chance: Calibration

    def analyse(
        self,
        situation: Situation,
        choices: Choices,
        rng: random.Random,
        included: Sequence[Pair] = (),
    ) -> Analysis:
        """Rate the policy's likeliest pairs, and those `included`."""
        lookahead, state = self.lookahead, situation.beliefs.known
        policy = finish(lookahead.policy(state, choices))
        pairs = distinct(state, choices, [*included, *policy])[: OUR_ACTIONS + len(included)]
        count = max(LEAST_SCENARIOS, self.outcomes // OUR_ACTIONS)
        determinizations = math.ceil(count / SCENARIOS_A_DETERMINIZATION)
        scenarios = finish(Scenarios.of(lookahead, situation, determinizations, rng))
        texts, priors = [choices.text(*pair) for pair in pairs], [policy[pair] for pair in pairs]
        race = Race(Playouts(lookahead, state), scenarios, texts, np.array(priors))
        finish(race.play(count))
        _, weights = race.standing()
        best = race.payoffs[(race.payoffs @ weights).argmax()]
        ratings = [
            Rated(
                pair,
                describe_choice(state, choices, *pair),
                self.win_chance(float(row @ weights)),
                is_within_noise(row, best, weights, self.win_chance),
                float(row @ weights),
            )
            for pair, row in zip(pairs, race.payoffs, strict=True)
        ]
        replies = [
            (describe_choice(*view, *pair, whose="its"), chance)
            for view, pair, chance in scenarios.likeliest_replies(REPLIES)
        ]
        return Analysis(sorted(ratings, key=lambda rated: -rated.win_chance), replies)


def is_within_noise(values: Floats, best: Floats, weights: Floats, win_chance: Calibration) -> bool:
    """All are by scenario, in each of which the two met the same dice."""
    gaps, count = best - values, len(weights)
    error = np.linalg.norm(weights * (gaps - gaps @ weights)) * math.sqrt(count / (count - 1))
    lost = win_chance(float(best @ weights)) - win_chance(float(values @ weights))
    return lost < LEAST_DIFFERENCE or bool(gaps @ weights < stdtrit(count - 1, 0.975) * error)
