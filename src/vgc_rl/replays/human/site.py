"""The replay site's API."""

import http.client
import json
import re
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, NamedTuple

from vgc_rl.config import to_id
from vgc_rl.errors import RunError, UserError
from vgc_rl.replays.human.files import MAX_CHARACTERS

SITE = "https://replay.pokemonshowdown.com"
PAUSE = 1.0
"""Seconds between requests: volunteers run the site."""
PAGE = 50
"""A search gives one more than this, if there is another page."""
ATTEMPTS = 5
LONGEST_WAIT = 300
TIMEOUT = 30

_ID = re.compile(r"[a-z0-9-]{1,120}")


class RefusedError(RunError):
    """The site works, but it did not give what was asked for."""


class Listing(NamedTuple):
    id: str
    uploaded: int
    players: frozenset[str]
    rating: int
    """The lower of the two players'; 0 if none is listed."""


@dataclass(frozen=True)
class ReplaySite:
    url: str = SITE
    pause: float = PAUSE

    def listings(self, format_id: str) -> Iterator[Listing]:
        """Newest first."""
        query: dict[str, object] = {"format": format_id}
        last_page: set[str] = set()
        while True:
            reply = self._get(f"search.json?{urllib.parse.urlencode(query)}")
            try:
                page = [_listing(entry) for entry in reply]
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                raise RunError(f"{self.url} gave no list of replays ({error!r}).") from error
            yield from (e for e in page if _ID.fullmatch(e.id) and e.id not in last_page)
            if len(page) <= PAGE:
                return
            last_page = {each.id for each in page}
            # One more, or others that were uploaded in the same second would be passed over.
            before = page[-1].uploaded + 1
            query["before"] = before - (before == query.get("before"))

    def replay(self, replay_id: str) -> dict[str, Any] | None:
        """None if it has been deleted."""
        match reply := self._get(f"{replay_id}.json"):
            case None:
                return None
            case {"log": str(log)} if log:
                return dict(reply)
        raise RefusedError(f"{self.url} gave no replay for {replay_id}, but {reply!r:.100}.")

    def _get(self, path: str) -> Any:
        """The JSON at `path`, or None if it is gone."""
        if not self.url.startswith(("http://", "https://")):
            raise UserError(f"{self.url} is not a site: it should begin with https://.")
        request = urllib.request.Request(
            f"{self.url.rstrip('/')}/{path}", headers={"User-Agent": "vgc-rl replays fetch"}
        )
        wait = self.pause
        for attempt in range(1, ATTEMPTS + 1):
            time.sleep(wait)
            wait = self.pause * 3**attempt
            try:
                with urllib.request.urlopen(request, timeout=TIMEOUT) as response:
                    return json.loads(response.read(MAX_CHARACTERS))
            except urllib.error.HTTPError as error:
                if error.code == HTTPStatus.NOT_FOUND:
                    return None
                cause, asked = str(error), error.headers.get("Retry-After", "")
                wait = max(wait, int(asked) if asked.isdecimal() else 0)
                is_down = error.code == HTTPStatus.TOO_MANY_REQUESTS or error.code > 500
                if not (is_down or error.code == 500) or wait > LONGEST_WAIT:
                    break
            except (OSError, http.client.HTTPException) as error:
                cause, is_down = str(error), True
            except (ValueError, RecursionError):
                cause, is_down = "the answer is not JSON", False
        message = f"Cannot get {request.full_url}: {cause}."
        if is_down:
            raise RunError(f"{message} Run it again to go on from here.")
        raise RefusedError(message)


def _listing(entry: dict[str, Any]) -> Listing:
    players = frozenset(map(to_id, entry.get("players") or ()))
    rating = int(entry.get("rating") or 0)
    return Listing(str(entry["id"]), int(entry["uploadtime"]), players, rating)
