"""What the foe may choose, by each of several styles of play."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from vgc_rl.agents.search.lookahead import Decision, Floats, Lookahead, Pair
from vgc_rl.agents.search.thinking import Question, Thinking
from vgc_rl.battle.choices import MAX_OPTIONS, Option
from vgc_rl.battle.state import BattleState
from vgc_rl.encoder import columns

STYLES = np.array(
    [
        # The logits' weights: our policy's, people's, and that of the harm that a pair does.
        [4.0, 0.0, 0.0],  # It plays our policy's likeliest choice.
        [0.9, 0.0, 0.0],  # It plays much as we would.
        [0.0, 1.0, 0.0],  # It plays as people do.
        [0.2, 0.3, 2.0],  # It goes for the knock-out.
    ]
)
ANY_FOE = np.array([0.2, 0.25, 0.3, 0.25])
A_PERSON = np.array([0.0, 0.1, 0.8, 0.1])
"""Each style's chance, before anything has been seen."""
OTHER_TARGET = 0.1
"""How well a move fits the same move as seen on another target, where it may have been drawn."""
LEAST_LIKELIHOOD = 0.01
"""The chance that any style gives to whatever was seen."""

_HARM = [columns.OPTION.index(name) for name in ("deals", "ko", "ally_damage")]


class Intent(NamedTuple):
    """An option, in terms that hold in every determinization."""

    move: str = ""
    target: int = 0
    """One of ours, 1 or 2, if it has two to choose from."""
    members: frozenset[int] = frozenset()
    """Who comes in, by `Pokemon.index`."""
    manner: tuple[bool, bool] = (False, False)
    """With the gimmick; at its own side."""

    @classmethod
    def of(cls, state: BattleState, option: Option) -> Self:
        target = max(0, option.target) if len(state.foe.standing()) > 1 else 0
        members = frozenset(state.mine.party[place].index for place in option.members)
        return cls(option.move, target, members, (option.gimmick, option.target < 0))

    def fit(self, seen: "Intent") -> float:
        if (self.move, self.members) != (seen.move, seen.members):
            return 0.0
        return OTHER_TARGET if self.target and seen.target not in (0, self.target) else 1.0


@dataclass
class Forecast:
    """An entry is a legal pair in one determinization."""

    views: Sequence[Decision]
    intents: list[list[Intent]]
    """By slot."""
    meanings: NDArray[np.intp]
    """[2, entries], among each slot's `intents`."""
    places: NDArray[np.intp]
    """[3, entries]: the determinization, and the two options' numbers."""
    chances: Floats
    """[styles, entries]"""

    @classmethod
    def of(cls, lookahead: Lookahead, views: Sequence[Decision]) -> Thinking[Self]:
        """`views` are the foe's, one for each determinization."""
        observations = lookahead.encoder.encode(views)
        ours, people = lookahead.network, lookahead.people
        is_read_alike = ours.architecture.has_inputs_of(people.architecture)
        theirs = (
            observations if is_read_alike else people.architecture.encoder(ours.dex).encode(views)
        )
        harm = observations["options"][..., _HARM].astype(float) @ np.array([1, 1, -1])
        parts = [
            (yield Question(ours, observations)).log_probs.numpy(),
            (yield Question(people, theirs)).log_probs.numpy(),
            (harm[:, :MAX_OPTIONS, None] + harm[:, None, MAX_OPTIONS:]).reshape(len(views), -1),
        ]
        chances = softmax(np.tensordot(STYLES, np.stack(parts), 1), axis=2) / len(views)
        places = np.array(observations["legal"].nonzero())

        found: list[dict[Intent, int]] = [{}, {}]
        by_option = np.zeros((2, len(views), MAX_OPTIONS), np.intp)
        for number, (state, choices) in enumerate(views):
            for slot, options in enumerate(choices.slots):
                by_option[slot, number, [option.number for option in options]] = [
                    found[slot].setdefault(Intent.of(state, option), len(found[slot]))
                    for option in options
                ]
        meanings = np.array([by_option[slot, places[0], places[1 + slot]] for slot in (0, 1)])
        legal = chances[:, places[0], places[1] * MAX_OPTIONS + places[2]]
        return cls(views, [list(each) for each in found], meanings, places, legal)

    @property
    def replies(self) -> NDArray[np.intp]:
        """A number for each entry, which those that mean the same share."""
        replies: NDArray[np.intp] = self.meanings[0] * len(self.intents[1]) + self.meanings[1]
        return replies

    def entry(self, entry: int) -> tuple[int, Pair]:
        """Its determinization and its pair."""
        number, first, second = self.places[:, entry].tolist()
        return number, self.views[number][1].pair_of(first * MAX_OPTIONS + second)

    def likelihoods(self, seen: Sequence[Intent | None]) -> Floats:
        """By style, of what each slot was seen to do."""
        likelihoods: Floats = self.chances @ self._fits(seen) + LEAST_LIKELIHOOD
        return likelihoods

    def backs(self, leads: Intent, styles: Floats) -> dict[frozenset[int], float]:
        """Of a team preview: the chance of each back pair, behind those leads."""
        chances = np.bincount(self.meanings[1], (styles @ self.chances) * self._fits([leads, None]))
        shares = (chances / chances.sum()).tolist()
        return {back.members: share for back, share in zip(self.intents[1], shares, strict=False)}

    def _fits(self, seen: Sequence[Intent | None]) -> Floats:
        fits = np.ones(self.meanings.shape[1])
        for intents, meanings, act in zip(self.intents, self.meanings, seen, strict=True):
            # A move that no determinization had tells of the set, and not of the style.
            if act and any(by_intent := [intent.fit(act) for intent in intents]):
                fits *= np.array(by_intent)[meanings]
        return fits
