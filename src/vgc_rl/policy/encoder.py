"""Turns what one side knows, and its legal choices, into arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vgc_rl.battle.choices import MAX_OPTIONS, Choices, Kind, Option
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.policy.features import Features, field_features, move_features, pokemon_features
from vgc_rl.policy.option_features import OptionDescriber
from vgc_rl.policy.schema import schema_for
from vgc_rl.showdown.dex import Dex

TEAM = 6
NOBODY = 2 * TEAM
"""Tokens 0 to 5 are our team and 6 to 11 the opponent's; this one stands for no Pokémon."""
IDS = 7

Arrays = dict[str, NDArray[np.generic]]
"""
pokemon      [12, columns]
pokemon_ids  [12, 7]        species, item, ability and four moves; species 0 marks an unused token
field        [columns]
active       [4]            the tokens in our two slots, then in theirs
options      [60, columns]  the first slot's options, then from 30 on the second's
option_ids   [60, 3]        the user's token, the target's token, the move
legal        [30, 30]       which pairs may be played; an action is an index into it, flattened
"""


def action_of(first: int, second: int) -> int:
    return first * MAX_OPTIONS + second


def pair_of(action: int) -> tuple[int, int]:
    return divmod(action, MAX_OPTIONS)


def stack(observations: Sequence[Arrays]) -> Arrays:
    return {name: np.array([one[name] for one in observations]) for name in observations[0]}


class Encoder:
    def __init__(self, dex: Dex) -> None:
        self._dex = dex
        self._index = {
            axis: {name: i for i, name in enumerate(names)}
            for axis, names in schema_for(dex).items()
        }

    def encode(self, state: BattleState, choices: Choices) -> Arrays:
        matchups = Matchups(state)
        describer = OptionDescriber(matchups)
        tokens: dict[Pokemon | None, int] = {None: NOBODY}
        pokemon: dict[int, Features] = {}
        pokemon_ids = np.zeros((NOBODY, IDS), np.int16)
        for offset, side in ((0, state.mine), (TEAM, state.foe)):
            for mon in side.team:
                token = tokens[mon] = offset + mon.index
                if mon.brought is not False:
                    pokemon[token] = pokemon_features(matchups, side, mon)
                    pokemon_ids[token] = self._ids(matchups, mon)

        options: dict[int, Features] = {}
        option_ids = np.zeros((2 * MAX_OPTIONS, 3), np.int16)
        for slot, offered in enumerate(choices.slots):
            start = slot * MAX_OPTIONS
            for row, option in enumerate(offered, start):
                options[row] = describer.describe(slot, option)
            option_ids[start : start + len(offered)] = [
                self._option_ids(matchups, tokens, slot, option) for option in offered
            ]

        first, second = (np.array([o.claims for o in offered]) for offered in choices.slots)
        legal = np.zeros((MAX_OPTIONS, MAX_OPTIONS), np.bool_)
        legal[: len(first), : len(second)] = (first[:, None] & second) == 0
        on_field = (*matchups.my_slots, *matchups.foe_slots)
        return {
            "pokemon": self._table("pokemon_columns", pokemon, NOBODY),
            "pokemon_ids": pokemon_ids,
            "field": self._table("field_columns", {0: field_features(matchups)}, 1)[0],
            "active": np.array([tokens[f.mon] if f else NOBODY for f in on_field], np.int16),
            "options": self._table("option_columns", options, 2 * MAX_OPTIONS),
            "option_ids": option_ids,
            "legal": legal,
        }

    def move_table(self) -> NDArray[np.float16]:
        """Each move's fixed properties, by its row in the vocabulary."""
        rows = self._index["moves"]
        features = {rows[move.id]: move_features(move) for move in self._dex.moves.values()}
        return self._table("move_columns", features, len(rows))

    def _table(self, axis: str, rows: dict[int, Features], height: int) -> NDArray[np.float16]:
        column, width = self._index[axis], len(self._index[axis])
        table = np.zeros(height * width, np.float32)
        cells = table.data
        for row, features in rows.items():
            start = row * width
            for name, value in features.items():
                if value:
                    cells[start + column[name]] = value  # type: ignore[call-overload]
        # Half precision halves what workers send; the learner sees the very same numbers.
        return table.astype(np.float16).reshape(height, width)

    def _ids(self, matchups: Matchups, mon: Pokemon) -> list[int]:
        index, fighter = self._index, matchups.fighters.get(mon)
        moves = [index["moves"][move] for move, pp in mon.pp.items() if pp][:4]
        return [
            index["species"][(fighter or mon).species.id],
            index["items"][mon.item or ""],
            index["abilities"][(fighter or mon).ability or ""],
            *moves,
            *[0] * (4 - len(moves)),
        ]

    def _option_ids(
        self, matchups: Matchups, tokens: dict[Pokemon | None, int], slot: int, option: Option
    ) -> tuple[int, int, int]:
        party = matchups.state.mine.party
        if option.kind in (Kind.LEADS, Kind.BACK):
            return tokens[party[option.members[0]]], tokens[party[option.members[1]]], 0
        if option.kind is Kind.SWITCH:
            return tokens[party[slot]], tokens[party[option.members[0]]], 0
        target = matchups.target(option)
        move = 0 if option.move == "recharge" else self._index["moves"][option.move]
        return tokens[party[slot]], tokens[target.mon if target else None], move
