"""The resources that search uses: a simulator, a network, and models of how people play."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.search.thinking import Question, Thinking
from vgc_rl.battle.choices import Choices, legal_choices
from vgc_rl.battle.state import BattleState
from vgc_rl.encoder.observations import Encoder
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.usage import Usage

Floats: TypeAlias = NDArray[np.float64]
Pair: TypeAlias = tuple[int, int]
Decision: TypeAlias = tuple[BattleState, Choices]


@dataclass
class Lookahead:
    showdown: Showdown
    network: PolicyNetwork
    people: PolicyNetwork
    """The clone of people's games."""
    usage: Usage

    @functools.cached_property
    def encoder(self) -> Encoder:
        return self.network.architecture.encoder(self.network.dex)

    def policy(self, state: BattleState, choices: Choices) -> Thinking[dict[Pair, float]]:
        """Each legal pair's log-probability, the likeliest first."""
        return (yield from self.policy_and_value(state, choices))[0]

    def policy_and_value(
        self, state: BattleState, choices: Choices
    ) -> Thinking[tuple[dict[Pair, float], float]]:
        prediction = yield Question(self.network, self.encoder.encode([(state, choices)]))
        [log_probs] = prediction.log_probs.tolist()
        by_pair = {pair: log_probs[choices.action_of(*pair)] for pair in choices.pairs()}
        return dict(sorted(by_pair.items(), key=lambda each: -each[1])), prediction.values.item()

    def likeliest(self, decisions: Sequence[Decision]) -> Thinking[list[str]]:
        prediction = yield Question(self.network, self.encoder.encode(decisions))
        actions = prediction.log_probs.numpy().argmax(1).tolist()
        asked = zip(decisions, actions, strict=True)
        return [choices.text(*choices.pair_of(action)) for (_, choices), action in asked]

    def values(self, states: Sequence[BattleState]) -> Thinking[list[float]]:
        if self.network.architecture.network_class:  # Its value may depend on the options too.
            observations = self.encoder.encode((s, legal_choices(s.request)) for s in states)
        else:
            observations = self.encoder.encode_situations(states)
        prediction = yield Question(self.network, observations)
        return prediction.values.clamp(-1, 1).tolist()
