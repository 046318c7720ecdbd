"""The replay site's API."""

import json
import re
import time
import urllib.parse
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, NamedTuple

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError

from vgc_rl.config import to_id
from vgc_rl.errors import RunError, UserError
from vgc_rl.replays.human.files import MAX_CHARACTERS

SITE = "https://replay.pokemonshowdown.com"
PAUSE = 1.0
"""Seconds between requests: volunteers run the site."""
PAGE = 50
"""Results per page. A search returns one extra result if there is another page."""
RETRIES = 4
BUSY = (429, *range(500, 600))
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
    """The lower of the two players' ratings; 0 if none is listed."""


@dataclass(frozen=True)
class ReplaySite:
    url: str = SITE
    pause: float = PAUSE

    def listings(self, format_id: str) -> Iterator[Listing]:
        """Yields the format's public replays, newest first."""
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
            # Add a second, so that other replays uploaded in the same second are not skipped.
            before = page[-1].uploaded + 1
            query["before"] = before - (before == query.get("before"))

    def replay(self, replay_id: str) -> dict[str, Any] | None:
        """Returns the replay's JSON, or None if it has been deleted."""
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
        url = f"{self.url.rstrip('/')}/{path}"
        retry = Retry(
            RETRIES,
            status_forcelist=BUSY,
            backoff_factor=4 * self.pause,
            retry_after_max=LONGEST_WAIT,
            raise_on_status=False,
        )
        time.sleep(self.pause)
        try:
            with requests.Session() as session:
                session.mount(url, HTTPAdapter(max_retries=retry))
                session.headers["User-Agent"] = "vgc-rl replays fetch"
                response = session.get(url, timeout=TIMEOUT, stream=True)
                if response.status_code == HTTPStatus.NOT_FOUND:
                    return None
                response.raise_for_status()
                return json.loads(response.raw.read(MAX_CHARACTERS, decode_content=True))
        except (OSError, HTTPError) as error:
            # A 500 is about one replay. Any other of `BUSY`, or no answer, is about the site.
            status = error.response.status_code if isinstance(error, requests.HTTPError) else 503
            if status == 500 or status not in BUSY:
                raise RefusedError(f"Cannot get {url}: {error}.") from error
            raise RunError(
                f"Cannot get {url}: {error}. Run it again to go on from here."
            ) from error
        except (ValueError, RecursionError) as error:
            raise RefusedError(f"Cannot get {url}: the answer is not JSON.") from error


def _listing(entry: dict[str, Any]) -> Listing:
    players = frozenset(map(to_id, entry.get("players") or ()))
    rating = int(entry.get("rating") or 0)
    return Listing(str(entry["id"]), int(entry["uploadtime"]), players, rating)
