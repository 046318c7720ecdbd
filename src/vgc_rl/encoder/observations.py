"""Turns what one side knows, and its legal choices, into arrays."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from vgc_rl.battle.choices import MAX_OPTIONS, Choices
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.view import View, view_of
from vgc_rl.encoder.estimates import PLACES, TEAM, TOKENS, Estimates
from vgc_rl.encoder.features import (
    field_features,
    matchup_features,
    move_features,
    pokemon_features,
)
from vgc_rl.encoder.option_features import describe_options
from vgc_rl.encoder.options import Listing, list_options
from vgc_rl.encoder.schema import schema_for
from vgc_rl.encoder.tables import Array, FeatureTable
from vgc_rl.plug_ins import finite
from vgc_rl.showdown.dex import Dex

NOBODY = TOKENS
"""Tokens 0 to 5 are our team and 6 to 11 the opponent's; this one stands for no Pokémon."""
IDS = 7
_NO_MOVES = (0, 0, 0, 0)

Feature = Callable[[View], float]
Arrays = dict[str, NDArray[np.generic]]
"""A batch of observations. After the batch's own axis:

pokemon      [12, columns]
pokemon_ids  [12, 7]        species, item, ability and four moves; species 0 marks an unused token
field        [columns]
active       [4]            the tokens in our two slots, then in theirs
options      [60, columns]  the first slot's options, then from 30 on the second's
option_ids   [60, 3]        the user's token, the target's token, the move
legal        [30, 30]       which pairs may be played; an action is an index into it, flattened
extra        [columns]      only with `extra_features`
"""


def action_of(first: int, second: int) -> int:
    return first * MAX_OPTIONS + second


def pair_of(action: int) -> tuple[int, int]:
    return divmod(action, MAX_OPTIONS)


class Encoder:
    def __init__(self, dex: Dex, extras: Sequence[tuple[str, Feature]] = ()) -> None:
        """`extras` are a user's own features, with their names."""
        self._dex, self._extras = dex, extras
        self._index = {
            axis: {name: i for i, name in enumerate(names)}
            for axis, names in schema_for(dex).items()
        }

    def encode(self, decisions: Iterable[tuple[BattleState, Choices]]) -> Arrays:
        judged = [(Matchups(state), choices) for state, choices in decisions]
        batch = [matchups for matchups, _ in judged]
        estimates = Estimates(batch)
        listing = list_options(judged, estimates, self._index["moves"])
        return self._situations(batch, estimates) | self._options(len(batch), listing, estimates)

    def encode_situations(self, states: Iterable[BattleState]) -> Arrays:
        """All but the options, which the value head does not read."""
        batch = [Matchups(state) for state in states]
        return self._situations(batch, Estimates(batch))

    def _situations(self, batch: list[Matchups], estimates: Estimates) -> Arrays:
        estimates.finish()
        field = FeatureTable(self._index["field_columns"], len(batch))
        for row, matchups in enumerate(batch):
            field.set_row(row, field_features(matchups))
        return {
            **self._extra(batch),
            **self._pokemon(batch, estimates),
            "field": field.array(len(batch)),
            "active": _tokens(estimates.slots),
        }

    def move_table(self) -> NDArray[np.float16]:
        """Each move's fixed properties, by its row in the vocabulary."""
        rows = self._index["moves"]
        table = FeatureTable(self._index["move_columns"], len(rows))
        for move in self._dex.moves.values():
            table.set_row(rows[move.id], move_features(move))
        return table.array(len(rows))

    def _extra(self, batch: list[Matchups]) -> Arrays:
        if not self._extras:
            return {}
        views = [view_of(matchups.state) for matchups in batch]
        rows = [[finite(feature(view), name) for name, feature in self._extras] for view in views]
        return {"extra": np.array(rows, np.float32).reshape(-1, len(self._extras))}

    def _pokemon(self, batch: list[Matchups], estimates: Estimates) -> Arrays:
        table = FeatureTable(self._index["pokemon_columns"], len(batch) * TOKENS)
        rows: list[int] = []
        listed: list[int] = []
        for decision, matchups in enumerate(batch):
            for offset, side in ((0, matchups.state.mine), (TEAM, matchups.state.foe)):
                for mon in side.team:
                    if mon.brought is not False:
                        rows.append(decision * TOKENS + offset + mon.index)
                        table.set_row(rows[-1], pokemon_features(matchups, side, mon))
                        listed += self._ids(matchups, mon)
        ids = np.zeros((len(batch) * TOKENS, IDS), np.int16)
        ids[rows] = np.fromiter(listed, np.int16, len(listed)).reshape(-1, IDS)
        decisions, tokens = np.nonzero(estimates.present.reshape(-1, PLACES)[:, :TOKENS])
        table.set_columns(
            decisions * TOKENS + tokens, matchup_features(estimates, decisions * PLACES + tokens)
        )
        return {
            "pokemon": table.array(len(batch), TOKENS),
            "pokemon_ids": ids.reshape(-1, TOKENS, IDS),
        }

    def _ids(self, matchups: Matchups, mon: Pokemon) -> tuple[int, ...]:
        index, shown = self._index, matchups.fighters.get(mon) or mon
        return (
            index["species"][shown.species.id],
            index["items"][mon.item or ""],
            index["abilities"][shown.ability or ""],
            *map(index["moves"].__getitem__, mon.usable_moves()),
            *_NO_MOVES,
        )[:IDS]

    def _options(self, size: int, listing: Listing, estimates: Estimates) -> Arrays:
        height, by_slot = size * 2 * MAX_OPTIONS, (size, 2, MAX_OPTIONS)
        table = FeatureTable(self._index["option_columns"], height)
        ids = np.zeros((height, 3), np.int16)
        claims: Array = np.zeros(height, np.uint8)
        is_offered: Array = np.zeros(height, np.bool_)
        for rows, claimed, users, targets, moves in describe_options(listing, estimates, table):
            ids[rows] = np.column_stack([_tokens(users), _tokens(targets), moves])
            claims[rows], is_offered[rows] = claimed, True
        claims, is_offered = claims.reshape(by_slot), is_offered.reshape(by_slot)
        clash = claims[:, 0, :, None] & claims[:, 1, None, :]
        return {
            "options": table.array(size, 2 * MAX_OPTIONS),
            "option_ids": ids.reshape(size, 2 * MAX_OPTIONS, 3),
            "legal": is_offered[:, 0, :, None] & is_offered[:, 1, None, :] & (clash == 0),
        }


def _tokens(places: Array) -> Array:
    return np.minimum(places % PLACES, NOBODY).astype(np.int16)  # type: ignore[no-any-return]
