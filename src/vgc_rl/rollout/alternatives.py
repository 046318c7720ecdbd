"""Paired look-ahead: what a few of a learner's choices would have led to in the true battle.

Each is played to the learner's next decision, against the foe's real choice and with the same dice.
Those two make most of the noise in an advantage, and here they cancel.
"""

import itertools
import traceback
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vgc_rl.agents.neural import NeuralAgent
from vgc_rl.agents.seat import Alternative, PolicyOutput, Seat
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.battle.view import reward_for, view_of
from vgc_rl.encoder.observations import pair_of
from vgc_rl.plug_ins import finite, load_function
from vgc_rl.rollout.arena import Game
from vgc_rl.showdown.lookahead import Question, Result, try_alternatives
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import prng_seed
from vgc_rl.stopwatch import Stopwatch

TEMPERATURE = 1.5
"""Above 1, so that choices which the policy would seldom play are tried too."""
DRAWS_AN_ACTION = 4
"""Where so many draws find few distinct choices, the policy is sure, and few are tried."""
SAME_LOG_PROB = 1e-4
"""Choices this near are one in all but name, such as a lineup with its leads exchanged."""
LEAST_INTEREST = 0.2
"""Of a battle as good as decided, beside an even one."""
HP_REWARD = 0.1
"""For each Pokémon's worth of HP gained on the foe. Without it, all ways to win look alike."""


class _Fork(NamedTuple):
    game: Game
    seat: Seat
    actions: list[int]
    question: Question


class _Leaf(NamedTuple):
    reward: float
    state: BattleState | None
    """None once the battle has ended."""


@dataclass
class PairedLookahead:
    showdown: Showdown
    name: str
    agent: NeuralAgent
    chance: float
    """That a decision in an even position is looked into."""
    actions: int
    reward: str | None
    stopwatch: Stopwatch

    def __call__(self, games: Mapping[int, Game]) -> None:
        """Note `alternatives` on some of the steps that were just answered, and not yet sent."""
        with self.stopwatch("infer"):
            forks = [fork for number, game in games.items() for fork in self._forks(number, game)]
        if not forks:
            return
        with self.stopwatch("simulate"):
            results = try_alternatives(self.showdown, [fork.question for fork in forks])
        with self.stopwatch("track"):
            leaves = [self._leaves(*each) for each in zip(forks, results, strict=True)]
        every_leaf = itertools.chain.from_iterable(each.values() for each in leaves)
        states = list(dict.fromkeys(leaf.state for leaf in every_leaf if leaf.state))
        values = dict(zip(states, self.agent.values(states), strict=True))
        for fork, by_action in zip(forks, leaves, strict=True):
            fork.seat.steps[-1].alternatives = [
                Alternative(action, reward, values[state] if state else 0.0)
                for action, (reward, state) in by_action.items()
            ]

    def _forks(self, battle_id: int, game: Game) -> Iterator[_Fork]:
        for side, seat in enumerate(game.seats):
            answer = seat.steps[-1].action if game.answers[-1][side] else None
            if game.match.players[side] != self.name or not answer or not answer.output:
                continue
            interest = max(LEAST_INTEREST, 1 - answer.output.value**2)
            if seat.rng.random() >= self.chance * interest:
                continue
            draws = [seat.rng.random() for _ in range(DRAWS_AN_ACTION * self.actions)]
            actions = distinct_draws(_log_probs(answer.output), draws)[: self.actions]
            if len(actions) > 1:
                question = Question(
                    id=battle_id,
                    viewer=side,
                    ours=[seat.choices.text(*pair_of(action)) for action in actions],
                    theirs=game.answers[-1][1 - side],
                    seed=prng_seed(seat.rng.getrandbits(53)),
                )
                yield _Fork(game, seat, actions, question)

    def _leaves(self, fork: _Fork, results: Iterable[Result | None]) -> dict[int, _Leaf]:
        """By action. Many come to the same, as when their Pokémon faints before it moves."""
        by_lines: dict[tuple[str, ...], _Leaf] = {}
        by_action: dict[int, _Leaf] = {}
        try:
            for action, result in zip(fork.actions, results, strict=True):
                if result:
                    if (lines := tuple(result["lines"])) not in by_lines:
                        by_lines[lines] = self._leaf(fork, result)
                    by_action[action] = by_lines[lines]
        except Exception:
            fork.game.error = f"In a look-ahead at {fork.question}:\n{traceback.format_exc()}"
        return by_action

    def _leaf(self, fork: _Fork, result: Result) -> _Leaf:
        before = fork.seat.state
        after, request = copy_state(before), result["request"]
        track(after, result["lines"], request)
        outcome = None if request else reward_for(fork.question["viewer"], result["winner"])
        if self.reward:
            given = load_function(self.reward)(view_of(before), view_of(after, outcome))
            reward = finite(given, self.reward)
        else:
            reward = (outcome or 0.0) + HP_REWARD * (_hp_lead(after) - _hp_lead(before))
        return _Leaf(reward, after if request else None)


def distinct_draws(log_probs: NDArray[np.float32], draws: list[float]) -> list[int]:
    """An action for each draw in [0, 1) from the tempered policy, without the repeats."""
    cumulative = np.exp(log_probs.astype(float) / TEMPERATURE).cumsum()
    found: dict[int, float] = {}
    for action in cumulative.searchsorted(np.array(draws) * cumulative[-1], "right").tolist():
        log_prob = float(log_probs[action])
        if all(abs(log_prob - other) > SAME_LOG_PROB for other in found.values()):
            found[action] = log_prob
    return list(found)


def _log_probs(output: PolicyOutput) -> NDArray[np.float32]:
    row: NDArray[np.float32] = output.policies[output.row]
    return row


def _hp_lead(state: BattleState) -> float:
    return sum(1 - mon.hp for mon in state.foe.team) - sum(1 - mon.hp for mon in state.mine.team)
