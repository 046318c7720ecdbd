"""Finds opponents, one attempt at a time, and handles the server's refusals."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass

from vgc_rl.config import single_games, to_id, without_rules
from vgc_rl.config.format_names import custom_rules
from vgc_rl.errors import UserError
from vgc_rl.live.entries import Entry

RETRY_SECONDS = 11.0
"""Just over the server's minimum interval between two challenges."""
ANSWER_SECONDS = 20.0

MOST_STRANGE_REFUSALS = 3

_PASSING = (
    "10 seconds",
    "high load",
    "pending challenges",
    "is restarting",
    "restarting soon",
    "under attack",
    "went offline",
)
_FINAL = (
    "team was rejected",
    "format is invalid",
    "not ladderable",
    "battle yourself",
    "not accepting challenges",
    "barred from",
)
_LEFT_OVER = ("already challenging", "already a challenge")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Seeking:
    """How to find opponents. With neither `challenge` nor `ladder`, it accepts challenges."""

    format: str
    """The format's name on the server."""
    challenge: str | None = None
    ladder: bool = False
    only_from: str | None = None
    patience: float = 120.0
    """Seconds to wait for a reconnection, or for a challenged player to answer."""


def is_playable(offered: str, ours: str) -> bool:
    """Whether a challenge is in our format, allowing an extra `Best of` rule."""

    def rules(name: str) -> set[str]:
        return {rule.lower().replace(" ", "") for rule in custom_rules(name)}

    length = {rule for rule in rules(offered) if rule.startswith("bestof=")}
    ids = without_rules(ours), without_rules(single_games(ours) if length else ours)
    return without_rules(offered) in ids and rules(offered) - length == rules(ours) - length


class Matchmaker:
    def __init__(self, seeking: Seeking, username: str, entries: Iterator[Entry]) -> None:
        self._seeking, self._user, self._entries = seeking, to_id(username), entries
        self.commands: list[str] = []
        """Commands waiting to be sent to the server."""
        self.failure: UserError | None = None
        """Why no more opponents can be found."""
        self._entry: Entry | None = None
        self._challengers: list[str] = []
        self._asked_at: float | None = None
        self._not_before = 0.0
        self._missing_since: float | None = None
        self._is_searching = self._has_said_so = False
        self._popups: list[str] = []
        """The unrecognised popups received since the last match began."""

    def peek_entry(self) -> Entry:
        self._entry = self._entry or next(self._entries)
        return self._entry

    def take_entry(self) -> Entry:
        """Returns and consumes the next entry, for a match that has just begun."""
        entry, self._entry = self.peek_entry(), None
        self._asked_at = self._missing_since = None
        self._popups = []
        return entry

    def start_over(self) -> None:
        """Forgets pending commands and challenges, which are void on a new connection."""
        self.commands, self._challengers, self._asked_at = [], [], None

    def seek(self) -> None:
        seeking, now = self._seeking, time.monotonic()
        if self._asked_at is not None:
            self._wait_for_answer(now - self._asked_at)
            return
        if self.failure or now < self._not_before:
            return
        if seeking.challenge:
            command = f"/challenge {to_id(seeking.challenge)}, {seeking.format}"
        elif seeking.ladder:
            command = f"/search {seeking.format}"
        elif self._challengers:
            command = f"/accept {self._challengers[0]}"
        else:
            return
        self.commands += [f"/utm {self.peek_entry().team}", command]
        self._asked_at = now

    def _wait_for_answer(self, waited: float) -> None:
        seeking = self._seeking
        if seeking.challenge and waited > seeking.patience:
            self.commands.append(f"/cancelchallenge {to_id(seeking.challenge)}")
            said = f" The server said: {self._popups[-1]}" if self._popups else ""
            self._fail(f"{seeking.challenge} did not answer in {seeking.patience:g} seconds.{said}")
        elif not seeking.challenge and not self._is_searching and waited > ANSWER_SECONDS:
            if len(self._popups) >= MOST_STRANGE_REFUSALS:
                self._fail(f"The server refused: {self._popups[-1]}")
                return
            log.warning("The server did not start the battle; asking again.")
            self._retry(0)

    def read_searches(self, formats: list[str]) -> None:
        self._is_searching = self._seeking.format in formats

    def read_private_message(self, sender: str, text: str) -> None:
        seeking, user = self._seeking, to_id(sender)
        if text == "/challenge" or text.startswith("/challenge "):
            self._challengers = [other for other in self._challengers if other != user]
            offered = text.removeprefix("/challenge").partition("|")[0].strip()
            if offered and user != self._user:
                self._consider(user, offered)
        elif text.startswith("/nonotify ") and text.endswith("rejected the challenge."):
            if user == to_id(seeking.challenge or ""):
                self._fail(f"{seeking.challenge} rejected the challenge.")
        elif text.startswith("/error ") and user == self._user:
            self.read_popup(text.removeprefix("/error "))

    def _consider(self, user: str, offered: str) -> None:
        seeking = self._seeking
        if seeking.challenge or seeking.ladder or user != to_id(seeking.only_from or user):
            return
        if is_playable(offered, seeking.format):
            self._challengers.append(user)
        else:
            log.warning("Rejected %s's challenge: it is in %r.", user, offered)
            apology = f"/pm {user}, Sorry, I am a bot, and play only {seeking.format}"
            self.commands += [apology, f"/reject {user}"]

    def read_popup(self, text: str) -> None:
        text = " ".join(text.replace("||", " ").split())
        if self._asked_at is None:
            log.warning("The server says: %r", text)
        elif any(words in text for words in _PASSING):
            log.warning("The server says: %r Trying again in %.0f seconds.", text, RETRY_SECONDS)
            self._retry(RETRY_SECONDS)
        elif self._seeking.challenge and any(words in text for words in _LEFT_OVER):
            self.commands.append(f"/cancelchallenge {to_id(self._seeking.challenge)}")
            self._retry(1)
        elif self._seeking.challenge and "not found" in text:
            self._look_again(text)
        elif "not challenging you" in text or "not found" in text:
            self._challengers = self._challengers[1:]
            self._retry(0)
        elif any(words in text for words in _FINAL):
            self._fail(f"The server refused: {text}")
        else:  # It may be about something else, so the wait goes on.
            log.warning("The server says: %r", text)
            self._popups.append(text)

    def read_throttle(self) -> None:
        """Retries later after a throttle notice, since our request may be the dropped message."""
        if self._asked_at is not None and not self._is_searching:
            self._retry(RETRY_SECONDS)

    def _look_again(self, text: str) -> None:
        if self._missing_since is None:
            self._missing_since = time.monotonic()
        elif not self._has_said_so:
            self._has_said_so = True
            log.info("Waiting for %s to come online.", self._seeking.challenge)
        if time.monotonic() - self._missing_since > self._seeking.patience:
            self._fail(text)
        self._retry(1)

    def _retry(self, seconds: float) -> None:
        self._asked_at, self._not_before = None, time.monotonic() + seconds

    def _fail(self, cause: str) -> None:
        self._asked_at, self.failure = None, UserError(cause)
