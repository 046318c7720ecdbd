"""Reads the file that the setting `usage` names, whether it is ours or Smogon's."""

import functools
import json
import logging
from pathlib import Path

from vgc_rl.config.format_names import rules_of
from vgc_rl.errors import DamagedFileError, UserError
from vgc_rl.files import count_json_values, read_text, unfenced
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.smogon_files import Entry, chaos_entries, is_moveset_file, moveset_entries
from vgc_rl.teams.smogon_sets import SetBuilder
from vgc_rl.teams.usage import KIND, Usage, parse_usage, shipped_text

MAX_BYTES = 128 * 1024 * 1024
MAX_JSON_VALUES = 5_000_000
MOST_STAT_POINTS = 32
NAMES_SHOWN = 5

log = logging.getLogger(__name__)


def load_usage(dex: Dex, path: Path | None = None) -> Usage:
    return parse_usage(dex, usage_text(dex, path), str(path))


def usage_text(dex: Dex, path: Path | None) -> str:
    """Returns the file in our JSON layout. With no path, returns any shipped statistics."""
    if not path:
        return shipped_text(dex.format)
    return _in_our_layout(dex, unfenced(read_text(path, MAX_BYTES)).strip(), path)


@functools.lru_cache(maxsize=1)
def _in_our_layout(dex: Dex, text: str, path: Path) -> str:
    try:
        if not text.startswith("{") and is_moveset_file(text):
            return _from_smogon(dex, moveset_entries(text), path)
        if count_json_values(text) > MAX_JSON_VALUES:
            raise UserError(f"{path} is over the limit of {MAX_JSON_VALUES:,} JSON values.")
        match json.loads(text) if text.startswith("{") else None:
            case {"kind": kind} if kind == KIND:
                return text
            case {"info": {"metagame": str(name)}} if rules_of(name) != rules_of(dex.format):
                raise UserError(f"{path} is for {name[:80]}, not {dex.format}.")
            case {"info": dict(), "data": dict(data)}:
                return _from_smogon(dex, chaos_entries(data), path)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise DamagedFileError(f"{path} is damaged: {error!r:.200}.") from error
    raise UserError(
        f"{path} {'is not from' if text else 'is empty. It should be from'} `vgc-rl replays usage`"
        ", or from the `chaos` or `moveset` folder of Smogon's statistics."
    )


def _from_smogon(dex: Dex, entries: list[Entry], path: Path) -> str:
    builder = SetBuilder(dex, entries, load_usage(dex))
    usage = builder.usage()
    if not any(each.sets for each in usage.species.values()):
        raise UserError(f"{path} gives the moves of no Pokémon that {dex.format} knows.")
    # A `moveset` file does not name its format, but its spreads tell the two games apart.
    points = [max(spread.points) for each in usage.species.values() for spread in each.spreads]
    if points and (max(points) <= MOST_STAT_POINTS) != dex.is_champions:
        found, wanted = ("EVs", "stat points")[:: 1 if dex.is_champions else -1]
        raise UserError(f"{path} is for a format with {found}, and {dex.format} has {wanted}.")
    if unknown := list(builder.unknown):
        more = f", and {len(unknown) - NAMES_SHOWN} more" * (len(unknown) > NAMES_SHOWN)
        shown = ", ".join(name[:40] for name in unknown[:NAMES_SHOWN])
        log.warning("Left out of %s, as unknown to this Showdown: %s%s.", path, shown, more)
    return usage.to_text()
