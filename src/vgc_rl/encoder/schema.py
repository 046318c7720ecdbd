"""The names behind every input column and embedding row of a network."""

import functools
from typing import Final

from vgc_rl.encoder import columns
from vgc_rl.showdown.dex import Dex

Schema = dict[str, list[str]]

NONE: Final = ""
"""Row 0 of each vocabulary: nothing, or not known."""


@functools.cache
def schema_for(dex: Dex) -> Schema:
    return {
        "pokemon_columns": list(columns.POKEMON),
        "field_columns": list(columns.FIELD),
        "option_columns": list(columns.OPTION),
        "matchup_columns": list(columns.MATCHUP),
        "reply_columns": list(columns.REPLY),
        "move_columns": list(columns.MOVE),
        "species": [NONE, *sorted({species.id for species in dex.species.values()})],
        "items": sorted(dex.items),
        "abilities": [NONE, *sorted(dex.abilities)],
        "moves": [NONE, *sorted(dex.moves)],
    }
