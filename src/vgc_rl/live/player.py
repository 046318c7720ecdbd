"""Plays a given number of matches on a server, reconnecting if the connection is lost."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import orjson

from vgc_rl.agents.seat import Chooser, JointAction, choose_each
from vgc_rl.config import BEST_OF_THREE, single_games, without_rules
from vgc_rl.errors import RunError, UserError
from vgc_rl.live.connection import Account, Connection, DisconnectedError, NameRefusedError
from vgc_rl.live.entries import Entry
from vgc_rl.live.matchmaker import Matchmaker, Seeking
from vgc_rl.live.room import Room
from vgc_rl.live.series import Series, title_in
from vgc_rl.showdown.dex import Dex

TICK_SECONDS = 0.1
RECONNECT_SECONDS = 2.0

log = logging.getLogger(__name__)


@dataclass
class LivePlayer:
    """Plays `matches` matches. A match is one battle or one series, such as a best-of-three."""

    account: Account
    seeking: Seeking
    dex: Dex
    entries: Iterator[Entry]
    on_battle: Callable[[Room], None]
    """Called for each battle that is over, or whose room has vanished (`ended` is then False)."""
    matches: float = 1
    concurrent: int = 1
    timer: bool = True
    on_login: Callable[[], None] = lambda: None

    _rooms: dict[str, Room] = field(default_factory=dict)
    _series: dict[str, Series] = field(default_factory=dict)
    _games: set[str] = field(default_factory=set)
    """The battles that belong to a series, and so do not count as matches."""
    _seen: set[str] = field(default_factory=set)
    """Rooms joined on this connection."""
    _joining: set[str] = field(default_factory=set)
    """Rooms that we asked to join, and that the server has not yet sent."""
    _done: int = 0

    async def play(self) -> None:
        self._matchmaker = Matchmaker(self.seeking, self.account.username, self.entries)
        has_logged_in = False
        lost_at: float | None = None
        while True:
            try:
                async with Connection.open(self.account) as self._connection:
                    self.on_login()
                    has_logged_in, lost_at = True, None
                    await self._serve()
                    break
            except (DisconnectedError, NameRefusedError) as error:
                # After a disconnection, the server may still consider our name taken for a while.
                if not has_logged_in:
                    if isinstance(error, NameRefusedError):
                        raise
                    raise UserError(f"Cannot reach {self.account.url}: {error}") from error
                if lost_at is None:
                    lost_at = time.monotonic()
                    log.warning("Lost the server (%s); connecting again.", error)
                if time.monotonic() - lost_at > self.seeking.patience:
                    raise RunError(f"The server did not come back: {error}") from error
                await asyncio.sleep(RECONNECT_SECONDS)
        if self._matchmaker.failure:
            raise self._matchmaker.failure

    @property
    def _in_play(self) -> int:
        return len(self._series) + sum(tag not in self._games for tag in self._rooms)

    async def _serve(self) -> None:
        connection, matchmaker = self._connection, self._matchmaker
        matchmaker.start_over()
        self._seen, self._joining = set(), set()
        for tag in (*self._series, *self._rooms):
            self._join(tag)
        while self._in_play or connection.has_unsent or self._wants_more():
            for message in await connection.exchange(TICK_SECONDS):
                self._read(message)
            self._answer()
            for room in self._rooms.values():
                room.repeat_if_unanswered()
            for tag, place in self._places().items():
                for command in place.commands:
                    connection.send(command, tag)
                place.commands = []
                if place.ended:
                    self._close(tag, leave=True)
            if self._wants_more() and self._in_play < self.concurrent and not self._joining:
                matchmaker.seek()
            for command in matchmaker.commands:
                connection.send(command)
            matchmaker.commands = []

    def _places(self) -> dict[str, Room | Series]:
        return {**self._rooms, **self._series}

    def _is_of_our_format(self, tag: str) -> bool:
        ours = without_rules(self.seeking.format)
        return f"-{ours}-" in tag or f"-{single_games(ours)}-" in tag

    def _wants_more(self) -> bool:
        return self._done + self._in_play < self.matches and not self._matchmaker.failure

    def _join(self, tag: str) -> None:
        self._seen.add(tag)
        self._joining.add(tag)
        self._connection.send(f"/join {tag}")

    def _read(self, message: str) -> None:
        lines = message.split("\n")
        tag = lines.pop(0)[1:] if message.startswith(">") else ""
        if any(line.startswith('|raw|<strong class="message-throttle-notice"') for line in lines):
            self._ask_again()
        elif not tag or not lines:
            for line in lines:
                self._read_global(*[*line.split("|", 2), "", ""][1:3])
        elif lines[0].startswith(("|noinit|", "|deinit")):
            self._joining.discard(tag)
            self._read_closure(tag, lines[0].split("|"))
        elif self._is_of_our_format(tag):
            self._joining.discard(tag)
            (self._read_battle if tag.startswith("battle-") else self._read_series)(tag, lines)

    def _ask_again(self) -> None:
        """Slows down and resends everything pending: the server does not say what it dropped."""
        log.warning("The server dropped a message that came too fast; slowing down.")
        self._connection.slow_down()
        self._matchmaker.read_throttle()
        for tag in list(self._joining):
            self._join(tag)
        for place in self._places().values():
            place.send_again()

    def _read_global(self, kind: str, rest: str) -> None:
        if kind == "popup":
            self._matchmaker.read_popup(rest)
        elif kind == "pm":
            sender, _, text = rest.split("|", 2)
            self._matchmaker.read_private_message(sender, text)
        elif kind == "updatesearch":
            update = orjson.loads(rest)
            self._matchmaker.read_searches(update["searching"])
            # This includes games left by an earlier process. Join a series before its games.
            for tag in sorted(update["games"] or (), key=lambda tag: tag.startswith("battle-")):
                if tag not in self._seen and self._is_of_our_format(tag):
                    self._join(tag)

    def _read_closure(self, tag: str, parts: list[str]) -> None:
        if parts[2:3] == ["rename"]:
            self._follow_rename(tag, parts[3])
        elif tag in self._places():
            self._close(tag)
            self._seen.discard(tag)

    def _follow_rename(self, old: str, new: str) -> None:
        """Handles the renaming of a hidden room, which loses anything sent to the old name."""
        self._connection.follow_rename(old, new)
        self._seen.add(new)
        self._joining.discard(new)
        if old in self._games:
            self._games.add(new)
        if old in self._series:
            self._series[new] = self._series.pop(old)
        elif old in self._rooms:
            room = self._rooms[new] = self._rooms.pop(old)
            room.tag = new
            room.commands += ["/timer on"] * self.timer
        if place := self._places().get(new):
            place.send_again()

    def _read_battle(self, tag: str, lines: list[str]) -> None:
        if not lines[0].startswith("|init|"):
            if tag in self._rooms:
                self._rooms[tag].read(lines)
            return
        self._seen.add(tag)
        if tag in self._rooms:
            if self._rooms[tag].catch_up(lines):
                return
            self._close(tag)
        series = next((s for s in self._series.values() if s.awaits(title_in(lines))), None)
        if series or f"{BEST_OF_THREE}-" in tag:
            self._games.add(tag)
            entry = series.entry if series else self._matchmaker.peek_entry()
        else:
            entry = self._matchmaker.take_entry()
        room = Room(tag, self.dex, self.account.username, entry)
        room.read(lines)
        if room.ended or (len(room.names) == 2 and not room.role):
            self._connection.send(f"/leave {tag}")
            return
        self._rooms[tag] = room
        if series:
            room.game_before = next((game for game in series.games[::-1] if game.role), None)
            series.games.append(room)
        if self.timer:
            room.commands.append("/timer on")

    def _read_series(self, tag: str, lines: list[str]) -> None:
        self._seen.add(tag)
        if lines[0].startswith("|init|") and tag not in self._series:
            self._series[tag] = Series(self._matchmaker.take_entry(), title_in(lines))
        if tag in self._series:
            self._series[tag].read(lines)

    def _close(self, tag: str, leave: bool = False) -> None:
        if leave:
            self._connection.send(f"/leave {tag}")
        in_play = self._in_play
        room, _ = self._rooms.pop(tag, None), self._series.pop(tag, None)
        self._games.discard(tag)
        if leave:  # A match whose room vanished is not counted, so another is played.
            self._done += in_play - self._in_play
        else:
            log.warning("%s is gone from the server, and is not counted.", tag)
        if room:
            if room.role:
                room.deliver()
            self.on_battle(room)

    def _answer(self) -> None:
        asked: defaultdict[Chooser, list[Room]] = defaultdict(list)
        for room in self._rooms.values():
            if room.needs_answer():
                if forced := room.seat.choices.only_pair():
                    room.answer(JointAction(*forced))
                else:
                    asked[room.entry.agent].append(room)
        for agent, rooms in asked.items():
            # While we think in one battle, the timers of the others may start to run.
            seconds = min(room.spare_seconds for room in self._rooms.values())
            for room in rooms:
                room.seat.seconds_to_think = seconds
            for room, action in zip(
                rooms, choose_each(agent, [r.seat for r in rooms]), strict=True
            ):
                if isinstance(action, JointAction):
                    room.answer(action)
                else:
                    room.give_up(action)
