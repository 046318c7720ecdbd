"""Turns what one side knows, and its legal choices, into arrays."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vgc_rl.battle.beliefs import with_likeliest_sets
from vgc_rl.battle.choices import MAX_OPTIONS, Choices, Kind, Option
from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.battle.view import View, view_of
from vgc_rl.encoder.columns import BLUNDER
from vgc_rl.encoder.features import describe_field, describe_move, describe_pokemon
from vgc_rl.encoder.matchup_features import describe_matchups
from vgc_rl.encoder.option_features import OptionWriter, describe_pairs
from vgc_rl.encoder.schema import schema_for
from vgc_rl.encoder.tables import FeatureTable, IdTable
from vgc_rl.encoder.tokens import MOVES, NOBODY, TEAM, TOKENS, token_of
from vgc_rl.encoder.turn_tables import TurnTables
from vgc_rl.plug_ins import finite
from vgc_rl.rules.blunders import ALLY_HARM, Blunders
from vgc_rl.rules.effects import OptionEffects, option_effects
from vgc_rl.rules.matchups import Matchups
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage import Usage

IDS: Final = 3 + MOVES

Index: TypeAlias = dict[str, dict[str, int]]
"""For each axis of the schema, a map from name to index."""
Feature: TypeAlias = Callable[[View], float]
Arrays: TypeAlias = dict[str, NDArray[np.generic]]
"""A batch of observations. The shapes below omit the batch axis:

pokemon      [12, columns]
pokemon_ids  [12, 7]        species, item, ability and four moves; species 0 marks an unused token
field        [columns]
active       [4]            the tokens in our two slots, then in theirs
options      [60, columns]  by option number: rows 0-29 for the first slot, 30-59 for the second
option_ids   [60, 3]        the user's token, the target's token, the move
legal        [30, 30]       which pairs may be played; an action is an index into it, flattened
matchups     [6, 6, columns] indexed by our Pokémon, then the foe's
blunders     [60, 3]        `columns.BLUNDER`, for each option
extra        [columns]      only with `extra_features`

These are present only with `with_plans`, and are all zero at a preview or a replacement:

plans        [60, columns]  what each option would do
replies      [30, columns]  rows 0-14 for the foe's first slot, 15-29 for its second
reply_ids    [30, 3]        as `option_ids`
reply_plans  [30, columns]
"""


@functools.cache
def index_for(dex: Dex) -> Index:
    axes = schema_for(dex).items()
    return {axis: {name: i for i, name in enumerate(names)} for axis, names in axes}


class Encoder:
    def __init__(
        self,
        dex: Dex,
        extras: Sequence[tuple[str, Feature]] = (),
        usage: Usage | None = None,
        with_plans: bool = True,
    ) -> None:
        """`extras` are a user's own features, with their names. With `usage`, the unseen parts of a
        foe's set are filled in with the likeliest values."""
        self._dex, self._extras, self._index = dex, extras, index_for(dex)
        self._usage, self._with_plans = usage, with_plans

    def _matchups(self, state: BattleState) -> Matchups:
        return Matchups(with_likeliest_sets(state, self._usage) if self._usage else state)

    def encode(self, decisions: Iterable[tuple[BattleState, Choices]]) -> Arrays:
        listed = list(decisions)
        situations = _Situations(self._index, len(listed))
        options = _Options(self._index, len(listed))
        turns = TurnTables(self._index, len(listed)) if self._with_plans else None
        # Encode one decision at a time, while its objects are still in the CPU cache.
        for number, (state, choices) in enumerate(listed):
            matchups = self._matchups(state)
            situations.add(number, matchups, state)
            effects = option_effects(matchups, choices)
            options.add(number, matchups, choices, effects)
            if turns and "active" in state.request:
                turns.add(number, matchups, choices, effects)
        arrays = situations.arrays() | options.arrays() | (turns.arrays() if turns else {})
        return self._extra([state for state, _ in listed]) | arrays

    def encode_situations(self, states: Iterable[BattleState]) -> Arrays:
        """Encodes everything except the options, which the value head does not read."""
        listed = list(states)
        situations = _Situations(self._index, len(listed))
        for number, state in enumerate(listed):
            situations.add(number, self._matchups(state), state)
        return self._extra(listed) | situations.arrays()

    def move_table(self) -> NDArray[np.float16]:
        """Each move's fixed properties, by its row in the vocabulary."""
        rows = self._index["moves"]
        table = FeatureTable(self._index["move_columns"], len(rows))
        for move_id, move in self._dex.moves.items():
            table.start_row(rows[move_id])
            describe_move(table, move)
        return table.array(len(rows))

    def _extra(self, states: list[BattleState]) -> Arrays:
        if not self._extras:
            return {}
        views = [view_of(state) for state in states]
        rows = [[finite(feature(view), name) for name, feature in self._extras] for view in views]
        return {"extra": np.array(rows, np.float32).reshape(-1, len(self._extras))}


class _Situations:
    def __init__(self, index: Index, size: int) -> None:
        self._size, self._species, self._items = size, index["species"], index["items"]
        self._abilities, self._moves = index["abilities"], index["moves"]
        self._pokemon = FeatureTable(index["pokemon_columns"], size * TOKENS)
        self._field = FeatureTable(index["field_columns"], size)
        self._ids, self._active = IdTable(size * TOKENS, IDS), IdTable(size, 4)
        self._matchups = FeatureTable(index["matchup_columns"], size * TEAM * TEAM)

    def add(self, number: int, matchups: Matchups, known: BattleState) -> None:
        state = matchups.state
        self._add_team(number * TOKENS, matchups, state.mine, known.mine)
        self._add_team(number * TOKENS + TEAM, matchups, state.foe, known.foe)
        self._field.start_row(number)
        describe_field(self._field, state)
        for slot, fighter in enumerate(matchups.my_slots + matchups.foe_slots):
            self._active.put(number, slot, token_of(state, fighter))
        describe_matchups(self._matchups, number * TEAM * TEAM, matchups)

    def _add_team(self, first_row: int, matchups: Matchups, side: Side, known: Side) -> None:
        for mon in side.team:
            if mon.brought is not False:
                self._pokemon.start_row(first_row + mon.index)
                describe_pokemon(self._pokemon, matchups, side, mon, known.team[mon.index])
                self._identify(first_row + mon.index, matchups, mon)

    def _identify(self, row: int, matchups: Matchups, mon: Pokemon) -> None:
        ids, fighter = self._ids, matchups.fighters.get(mon)
        ids.put(row, 0, self._species[(fighter.species if fighter else mon.species).id])
        ids.put(row, 1, self._items[mon.item or ""])
        ids.put(row, 2, self._abilities[fighter.ability_id if fighter else mon.ability or ""])
        for place, move in enumerate(mon.usable_moves()[:MOVES]):
            ids.put(row, IDS - MOVES + place, self._moves[move])

    def arrays(self) -> Arrays:
        return {
            "pokemon": self._pokemon.array(self._size, TOKENS),
            "pokemon_ids": self._ids.array(self._size, TOKENS),
            "field": self._field.array(self._size),
            "active": self._active.array(self._size),
            "matchups": self._matchups.array(self._size, TEAM, TEAM),
        }


class _Options:
    def __init__(self, index: Index, size: int) -> None:
        self._size, self._moves, height = size, index["moves"], size * 2 * MAX_OPTIONS
        self._table = FeatureTable(index["option_columns"], height)
        self._ids, self._claims = IdTable(height, 3), IdTable(height, 1)
        self._offered, self._blunders = IdTable(height, 1), IdTable(height, len(BLUNDER))

    def add(
        self, number: int, matchups: Matchups, choices: Choices, effects: OptionEffects
    ) -> None:
        first_row, is_preview = number * 2 * MAX_OPTIONS, choices.slots[0][0].kind is Kind.LEADS
        writer, blunders = OptionWriter(self._table, matchups), Blunders(choices, effects)
        if is_preview:
            describe_pairs(self._table, first_row, matchups, choices)
        for slot in range(2):
            for place, option in enumerate(choices.slots[slot]):
                row = first_row + slot * MAX_OPTIONS + option.number
                if not is_preview:
                    self._table.start_row(row)
                    writer.describe(slot, option, effects[slot][place])
                    if blunder := blunders.kinds[slot][place]:
                        self._blunders.put(row, int(blunder == ALLY_HARM), 1)
                    self._blunders.put(row, 2, int(blunders.is_exposed[slot][place]))
                self._identify(row, matchups, slot, option)
                self._claims.put(row, 0, option.claims)
                self._offered.put(row, 0, 1)

    def _identify(self, row: int, matchups: Matchups, slot: int, option: Option) -> None:
        party, members = matchups.state.mine.party, option.members
        self._ids.put(row, 0, party[members[0] if len(members) == 2 else slot].index)
        if option.kind is Kind.MOVE:
            aim = matchups.aim(option, matchups.state.mine)
            self._ids.put(row, 1, token_of(matchups.state, aim))
            self._ids.put(row, 2, self._moves.get(option.move, 0))
        else:
            self._ids.put(row, 1, party[members[-1]].index if members else NOBODY)

    def arrays(self) -> Arrays:
        size = self._size
        claims = self._claims.array(size, 2 * MAX_OPTIONS).reshape(size, 2, MAX_OPTIONS)
        is_offered = self._offered.array(size, 2 * MAX_OPTIONS).reshape(claims.shape) != 0
        clash = claims[:, 0, :, None] & claims[:, 1, None, :]
        return {
            "options": self._table.array(size, 2 * MAX_OPTIONS),
            "option_ids": self._ids.array(size, 2 * MAX_OPTIONS),
            "blunders": self._blunders.array(size, 2 * MAX_OPTIONS),
            "legal": is_offered[:, 0, :, None] & is_offered[:, 1, None, :] & (clash == 0),
        }
