"""Downloads public replays by the replay site's API, newest first."""

import http.client
import json
import re
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vgc_rl.errors import RunError, UserError
from vgc_rl.files import write_atomically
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


@dataclass(frozen=True)
class ReplaySite:
    url: str = SITE
    pause: float = PAUSE

    def fetch(self, format_id: str, folder: Path, min_rating: int | None) -> Iterator[bool]:
        """See that each replay is in `folder`, and yield whether it had to be downloaded."""
        for replay_id in self._listed(format_id, min_rating):
            path = folder / f"{replay_id}.json"
            if path.exists():
                yield False
            elif replay := self._get(f"{replay_id}.json"):
                write_atomically(path, json.dumps(replay).encode())
                yield True

    def _listed(self, format_id: str, min_rating: int | None) -> Iterator[str]:
        query: dict[str, object] = {"format": format_id}
        last_page: set[str] = set()
        while True:
            page = self._get(f"search.json?{urllib.parse.urlencode(query)}")
            try:
                ids = [
                    entry["id"]
                    for entry in page
                    if _ID.fullmatch(entry["id"])
                    and (entry.get("rating") or 0) >= (min_rating or 0)
                ]
                # One more, or others that were uploaded in the same second would be passed over.
                before = int(page[-1]["uploadtime"]) + 1 if len(page) > PAGE else None
            except (LookupError, TypeError, ValueError) as error:
                raise RunError(f"{self.url} gave no list of replays ({error!r}).") from error
            yield from (replay_id for replay_id in ids if replay_id not in last_page)
            if before is None:
                return
            last_page = set(ids)
            query["before"] = before - (before == query.get("before"))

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
                if error.code == http.HTTPStatus.NOT_FOUND:
                    return None
                cause, asked = str(error), error.headers.get("Retry-After", "")
                wait = max(wait, int(asked) if asked.isdecimal() else 0)
                is_busy = error.code == http.HTTPStatus.TOO_MANY_REQUESTS or error.code >= 500
                if not is_busy or wait > LONGEST_WAIT:
                    break
            except (OSError, ValueError, http.client.HTTPException) as error:
                cause = str(error)
        raise RunError(f"Cannot get {request.full_url}: {cause}. Run it again to go on from here.")
