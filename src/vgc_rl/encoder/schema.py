"""The names behind every input column and embedding row of a network."""

import functools
from typing import Final

from vgc_rl.encoder import columns
from vgc_rl.errors import UserError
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
        "plan_columns": list(columns.PLAN),
        "reply_columns": list(columns.REPLY),
        "move_columns": list(columns.MOVE),
        "species": [NONE, *sorted({species.id for species in dex.species.values()})],
        "items": sorted(dex.items),
        "abilities": [NONE, *sorted(dex.abilities)],
        "moves": [NONE, *sorted(dex.moves)],
    }


def require_known_columns(stored: Schema, dex: Dex, source: str) -> None:
    """Raises if `stored` has an unknown column. Releases only add columns, so it must be newer."""
    for axis, names in stored.items():
        if axis.endswith("columns") and (
            unknown := set(names) - set(schema_for(dex).get(axis, ()))
        ):
            raise UserError(
                f"{source} comes from a newer vgc-rl: it reads {min(unknown)!r}, which this one "
                "lacks. Upgrade vgc-rl to open it."
            )
