"""Predicts the foe's choice under each of several styles of play."""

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
        # Weights on our policy's log-probability, the human clone's, and the pair's damage score.
        [4.0, 0.0, 0.0],  # It plays our policy's likeliest choice.
        [0.9, 0.0, 0.0],  # It plays much as we would.
        [0.0, 1.0, 0.0],  # It plays as people do.
        [0.2, 0.3, 2.0],  # It goes for the knock-out.
    ]
)
ANY_FOE = np.array([0.2, 0.25, 0.3, 0.25])
A_PERSON = np.array([0.0, 0.1, 0.8, 0.1])
"""Prior probabilities of the styles: for an unknown foe, and for a person."""
OTHER_TARGET = 0.1
"""The likelihood of a move that was seen on another target, as it may have been redirected."""
LEAST_LIKELIHOOD = 0.01
"""Added to every style's likelihood, so that no observation rules a style out."""

_HARM = [columns.OPTION.index(name) for name in ("deals", "ko", "ally_damage")]


class Intent(NamedTuple):
    """An option, in terms that hold in every determinization."""

    move: str = ""
    target: int = 0
    """Our targeted slot, 1 or 2, if there are two to choose from; else 0."""
    members: frozenset[int] = frozenset()
    """The Pokémon that come in, by `Pokemon.index`."""
    manner: tuple[bool, bool] = (False, False)
    """Whether it uses the gimmick, and whether it targets its own side."""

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
    """Each style's probabilities over entries. An entry is a legal pair in one determinization."""

    views: Sequence[Decision]
    intents: list[list[Intent]]
    """The distinct intents of each slot."""
    meanings: NDArray[np.intp]
    """[2, entries]: each entry's index into each slot's `intents`."""
    places: NDArray[np.intp]
    """[3, entries]: the determinization, and the two options' numbers."""
    chances: Floats
    """[styles, entries]"""

    @classmethod
    def of(cls, lookahead: Lookahead, views: Sequence[Decision]) -> Thinking[Self]:
        """Builds the forecast from `views`, the foe's decision in each determinization."""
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
        """Each entry's reply id. Entries with the same intents share one."""
        replies: NDArray[np.intp] = self.meanings[0] * len(self.intents[1]) + self.meanings[1]
        return replies

    def entry(self, entry: int) -> tuple[int, Pair]:
        """Returns the entry's determinization index and its pair."""
        number, first, second = self.places[:, entry].tolist()
        return number, self.views[number][1].pair_of(first * MAX_OPTIONS + second)

    def likelihoods(self, seen: Sequence[Intent | None]) -> Floats:
        """Returns each style's likelihood of what the two slots were seen to do."""
        likelihoods: Floats = self.chances @ self._fits(seen) + LEAST_LIKELIHOOD
        return likelihoods

    def backs(self, leads: Intent, styles: Floats) -> dict[frozenset[int], float]:
        """For a team preview, returns the probability of each back pair given the `leads`."""
        chances = np.bincount(self.meanings[1], (styles @ self.chances) * self._fits([leads, None]))
        shares = (chances / chances.sum()).tolist()
        return {back.members: share for back, share in zip(self.intents[1], shares, strict=False)}

    def _fits(self, seen: Sequence[Intent | None]) -> Floats:
        fits = np.ones(self.meanings.shape[1])
        for intents, meanings, act in zip(self.intents, self.meanings, seen, strict=True):
            # A move that is in no determinization is evidence about the set, not the style.
            if act and any(by_intent := [intent.fit(act) for intent in intents]):
                fits *= np.array(by_intent)[meanings]
        return fits
