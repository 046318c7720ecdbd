"""One logged-in websocket, through poke-env's client."""

import asyncio
import contextlib
import logging
import re
import time
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Self
from urllib.parse import urlsplit

from poke_env import AccountConfiguration, ServerConfiguration, ShowdownServerConfiguration
from poke_env.ps_client import PSClient
from websockets.exceptions import ConnectionClosed

from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.live.login import guest_assertion

LOGIN_SECONDS = 45
"""A server that has just started, on a busy machine, can be silent for over ten."""
THROTTLED_GAP = 0.65
"""Seconds between messages; a public server accepts one every 0.6 seconds."""
LONGEST_NAME = 18

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class DisconnectedError(Exception):
    """The connection could not be made, or was lost."""


class NameRefusedError(UserError):
    pass


@dataclass(frozen=True)
class Account:
    url: str
    username: str
    password: str | None = field(default=None, repr=False)
    login_url: str = ShowdownServerConfiguration.authentication_url

    def __post_init__(self) -> None:
        name = self.username
        if not re.fullmatch(r"[A-Za-z0-9]([\w .'-]*[\w.'-])?", name) or len(name) > LONGEST_NAME:
            raise UserError(
                f"{name!r} cannot be a username. Use up to {LONGEST_NAME} letters, digits, spaces "
                "and . _ ' -, starting with a letter or a digit."
            )
        login = urlsplit(self.login_url)
        if login.scheme != "https" and login.hostname not in _LOOPBACK:
            raise UserError("The login server's address must start with https://.")


def websocket_url(server: str) -> str:
    """Returns the websocket URL for HOST:PORT, or for a full ws:// or wss:// address."""
    try:
        parts = urlsplit(server if "://" in server else f"//{server}")
        if not parts.hostname or parts.scheme not in ("", "ws", "wss"):
            raise ValueError
        if parts.port is None and not parts.scheme:
            raise ValueError
    except ValueError:
        raise UserError(f"--server {server}: give HOST:PORT, such as 127.0.0.1:8000.") from None
    scheme = parts.scheme or ("wss" if parts.port == 443 else "ws")
    return f"{scheme}://{parts.netloc}{parts.path.rstrip('/') or '/showdown/websocket'}"


class _Client(PSClient):
    """A client that queues every message, in order.

    poke-env's own handler drops error messages, and its log would contain the login token.
    """

    def __init__(self, account: Account) -> None:
        self.inbox: asyncio.Queue[str] = asyncio.Queue()
        self.fault = "the server closed the connection"
        super().__init__(
            AccountConfiguration(account.username, account.password),
            server_configuration=ServerConfiguration(account.url, account.login_url),
            start_listening=False,
            open_timeout=LOGIN_SECONDS,
            loop=asyncio.get_running_loop(),
        )

    def _create_logger(self, log_level: int | None) -> logging.Logger:
        def note_fault(record: logging.LogRecord) -> bool:
            self.fault = record.getMessage() or type(record.msg).__name__
            return False

        logger = logging.Logger("poke-env client", logging.ERROR)
        logger.addFilter(note_fault)
        return logger

    async def _handle_message(self, message: str) -> None:
        self.inbox.put_nowait(message)

    async def change_avatar(self, avatar_name: str | None) -> None:
        """Does nothing. `log_in` calls this, and the original hangs if the login is refused."""


class Connection:
    def __init__(self, account: Account) -> None:
        self._account, self._client = account, _Client(account)
        self._listening = asyncio.create_task(self._client.listen())
        self._early: deque[str] = deque()
        self._outbox: deque[tuple[str, str]] = deque()
        self._sent_at = 0.0
        self._gap = 0.0 if urlsplit(account.url).hostname in _LOOPBACK else THROTTLED_GAP

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls, account: Account) -> AsyncIterator[Self]:
        connection = cls(account)
        try:
            await connection._log_in()
            yield connection
        except ConnectionClosed as error:
            raise DisconnectedError(str(error)) from error
        finally:
            connection._listening.cancel()
            await asyncio.wait([connection._listening])

    def send(self, command: str, room: str = "") -> None:
        if (command, room) not in self._outbox:
            self._outbox.append((command, room))

    def follow_rename(self, old: str, new: str) -> None:
        self._outbox = deque((text, new if room == old else room) for text, room in self._outbox)

    def slow_down(self) -> None:
        self._gap = max(THROTTLED_GAP, 1.25 * self._gap)

    @property
    def has_unsent(self) -> bool:
        return bool(self._outbox)

    async def exchange(self, seconds: float) -> list[str]:
        """Sends due messages and returns all those received, waiting up to `seconds` for one."""
        while self._outbox and time.monotonic() - self._sent_at >= self._gap:
            await self._client.send_message(*self._outbox[0])
            self._outbox.popleft()
            self._sent_at = time.monotonic()
        inbox, messages = self._client.inbox, [*self._early]
        self._early.clear()
        if not messages:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    messages.append(await inbox.get())
        await asyncio.sleep(0)
        messages += [inbox.get_nowait() for _ in range(inbox.qsize())]
        if not messages and self._listening.done():
            raise DisconnectedError(self._client.fault)
        return messages

    async def _log_in(self) -> None:
        name, deadline = self._account.username, time.monotonic() + LOGIN_SECONDS
        heard: list[str] = []
        challenge = ""
        while time.monotonic() < deadline:
            messages = await self.exchange(0.1)
            heard += messages
            for parts in (m.split("\n")[0].split("|") for m in messages if m.startswith("|")):
                if parts[1] == "challstr":
                    challenge = "" if self._account.password else "|".join(parts[2:])
                    await self._answer_challenge(parts)
                elif parts[1] == "nametaken" and challenge and "token was invalid" in parts[3]:
                    # Contact the login server only now, as some servers need no login.
                    await self._log_in_as_guest(challenge)
                    challenge = ""
                elif parts[1] == "nametaken":
                    hint = "" if self._account.password else " If it needs a password, give one."
                    raise NameRefusedError(f"The server refused the name {name}: {parts[3]}{hint}")
                elif parts[1] == "updateuser" and to_id(parts[2]) == to_id(name):
                    self._early += heard
                    return
        raise DisconnectedError(f"no answer to the login within {LOGIN_SECONDS} seconds")

    async def _answer_challenge(self, parts: list[str]) -> None:
        try:
            await self._client.log_in(parts)
        except OSError as error:
            raise DisconnectedError(f"the login server failed ({type(error).__name__})") from None
        except (ValueError, LookupError, TypeError):
            raise UserError(
                f"The login server did not accept {self._account.username} with that password."
            ) from None

    async def _log_in_as_guest(self, challenge: str) -> None:
        url, name = self._account.login_url, self._account.username
        try:
            assertion = await asyncio.to_thread(guest_assertion, url, name, challenge)
        except (OSError, HTTPException) as error:
            raise DisconnectedError(f"the login server failed ({type(error).__name__})") from None
        self.send(f"/trn {name},0,{assertion}")
