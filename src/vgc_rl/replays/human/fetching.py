"""Keeps a folder of a format's newest public replays."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

from vgc_rl.config import BEST_OF_THREE
from vgc_rl.errors import RunError, UserError
from vgc_rl.files import read_text, write_atomically
from vgc_rl.replays.human.files import MAX_CHARACTERS
from vgc_rl.replays.human.log_text import is_unfinished, lower_rating
from vgc_rl.replays.human.site import Listing, RefusedError, ReplaySite

MAX_REPLAYS = 100_000
"""The most replays to fetch. At one a second, this many take more than a day."""
MOST_REFUSALS = 20
"""The number of consecutive refusals at which the site, not a single replay, is at fault."""
SERIES_SECONDS = 2 * 3600

log = logging.getLogger(__name__)


def fetch(site: ReplaySite, format_id: str, folder: Path, min_rating: int = 0) -> Iterator[bool]:
    """Ensures that each replay is in `folder`, and yields whether it had to be downloaded."""
    listings, refusals = site.listings(format_id), 0
    is_series = format_id.endswith(BEST_OF_THREE)
    for listing in _with_series_ratings(listings) if is_series else listings:
        # A game of a series that has no listed rating may still have one in its log.
        if listing.rating < min_rating and (listing.rating or not is_series):
            continue
        path = folder / f"{listing.id}.json"
        held = _held_log(path)
        try:
            replay = site.replay(listing.id) if not held or is_unfinished(held) else None
            refusals = 0
        except RefusedError as error:
            if (refusals := refusals + 1) >= MOST_REFUSALS:
                raise RunError(f"{error} It has refused {refusals} replays in a row.") from error
            log.warning("Skipped a replay. %s", error)
            replay = None
        text = replay["log"] if replay else held
        if text and (listing.rating or lower_rating(text)) >= min_rating:
            if text != held:
                write_atomically(path, json.dumps(replay).encode())
            yield text != held


def _with_series_ratings(listings: Iterator[Listing]) -> Iterator[Listing]:
    """Gives each game of a series the rating of its last, the only one that the site rates.

    The site lists the last game before the others.
    """
    last_games: dict[frozenset[str], Listing] = {}
    for listing in listings:
        last = last_games.get(listing.players)
        if listing.rating and listing.players:
            last_games[listing.players] = listing
        elif last and last.uploaded - listing.uploaded < SERIES_SECONDS:
            listing = listing._replace(rating=last.rating)
        yield listing


def _held_log(path: Path) -> str:
    """Returns the saved replay's log, or "" if the file is missing or holds an error response."""
    try:
        held = json.loads(read_text(path, 2 * MAX_CHARACTERS)) if path.exists() else {}
    except ValueError as error:
        raise UserError(f"{path} is not a downloaded replay. Move it away to go on.") from error
    match held:
        case {"log": str(text)}:
            return text
    return ""
