"""Separates what is known of a side's team from what is guessed, and marks the guesses."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

from vgc_rl.agents.search.lookahead import Decision, Pair
from vgc_rl.battle.choices import Kind, Option
from vgc_rl.battle.state import BattleState, Side
from vgc_rl.reporting.narration import describe_option

MARK = "*"


@dataclass(frozen=True)
class Known:
    """A side's known moves, and whose item and presence in the lineup are known.

    Pokémon are identified by `Pokemon.index`.
    """

    moves: Mapping[int, Collection[str]]
    items: Collection[int]
    brought: Collection[int]

    @classmethod
    def of(cls, side: Side) -> Self:
        return cls(
            {mon.index: mon.pp for mon in side.team},
            [mon.index for mon in side.team if mon.item is not None],
            [mon.index for mon in side.team if mon.brought],
        )

    def is_guess(self, state: BattleState, slot: int, option: Option) -> bool:
        """Whether `option` relies on a guess. `state` is this side's view, guesses included."""
        party = state.mine.party
        if option.kind is Kind.SWITCH:
            return party[option.members[0]].index not in self.brought
        if option.kind is not Kind.MOVE:
            return False
        mon = party[slot]
        if option.text.endswith("mega") and mon.index not in self.items:
            return True
        is_in_its_set = option.move in mon.pp and not mon.transformed
        return is_in_its_set and option.move not in self.moves[mon.index]

    def sure_pairs(self, decision: Decision) -> set[Pair]:
        """Returns the legal pairs that rely on no guess, or all of them if there are none.

        A Pokémon with no known move keeps its guessed moves.
        """
        state, choices = decision
        kept = []
        for slot, options in enumerate(choices.slots):
            sure = {n for n, each in enumerate(options) if not self.is_guess(state, slot, each)}
            if not any(options[n].kind is Kind.MOVE for n in sure):
                sure |= {n for n, option in enumerate(options) if option.kind is Kind.MOVE}
            kept.append(sure)
        pairs = choices.pairs()
        return {pair for pair in pairs if pair[0] in kept[0] and pair[1] in kept[1]} or set(pairs)

    def describe(self, decision: Decision, pair: Pair, whose: str = "our") -> str:
        state, choices = decision
        parts = (
            describe_option(state, slot, option, whose) + MARK * self.is_guess(state, slot, option)
            for slot, option in enumerate((choices.slots[0][pair[0]], choices.slots[1][pair[1]]))
        )
        return "; ".join(filter(None, parts)) or "Pass"
