"""One battle's room. Converts the server's messages into the input that a seat gets in training."""

import logging
import math
import re
import time

import orjson

from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.config import to_id
from vgc_rl.live.entries import Entry, Sheets
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.protocol import is_battle_line
from vgc_rl.showdown.simulator import Request

SHEET_WAIT_SECONDS = 15.0
"""How long to wait for the opponent to accept open sheets. The team preview timer allows 90 s."""
RESEND_SECONDS = 12.0
"""The wait before resending a choice, which servers never acknowledge. It doubles each time."""
TURN_SHARE, BATTLE_SHARE = 0.5, 0.1
"""The largest share of the turn's and the battle's remaining time that one decision may take."""

_TIME_LEFT = re.compile(r"Time left: (\d+) sec this turn \| (\d+) sec total")

# Errors caused by a duplicate command. Sending twice is safer than risking a lost command.
_HARMLESS_ERRORS = (
    "too late",
    "nothing to choose",
    "Can't undo",
    "Can't do anything",
    "already made your decision",
)

log = logging.getLogger(__name__)


class Room:
    seat: Seat
    """Our seat. It is set once the server names our side, before the first request."""

    def __init__(self, tag: str, dex: Dex, username: str, entry: Entry) -> None:
        self.tag, self.entry = tag, entry
        self.game_before: Room | None = None
        """The previous game of the series, if any."""
        self.names: dict[str, str] = {}
        self.role = ""
        self.lines: list[str] = []
        """The battle so far, with the players called p1 and p2, as in training."""
        self.ended = False
        self.winner: str | None = None
        self.invalid_choices = self.errors = 0
        self.commands: list[str] = []
        """Commands waiting to be sent to this room."""
        self._dex, self._user = dex, to_id(username)
        self._delivered = 0
        self._request: Request | None = None
        self._answered: tuple[int, str] | None = None
        """The latest request's number, and our answer."""
        self._sheets_asked = self._sheets_refused = False
        self._sheets_due = 0.0
        self._sheets_answer = ""
        self._chosen_at = self._resend_after = 0.0
        self.spare_seconds = math.inf

    @property
    def opponent(self) -> str:
        return next((name for role, name in self.names.items() if role != self.role), "")

    @property
    def result(self) -> str:
        if not self.ended:
            return "abandoned"
        return "tied" if self.winner is None else "won" if self.winner == self.role else "lost"

    def named_lines(self) -> list[str]:
        """Returns the battle's lines with the players' real names, as in a replay."""
        renamed = {f"|win|{role}": f"|win|{name}" for role, name in self.names.items()}
        renamed |= {f"|player|{r}|{r}||": f"|player|{r}|{n}||" for r, n in self.names.items()}
        return [renamed.get(line, line) for line in self.lines]

    @property
    def open_sheets(self) -> bool:
        return sum(line.startswith("|showteam|") for line in self.lines) == 2

    @property
    def sheet_wait(self) -> float:
        """The seconds left to wait for the foe's team sheet before choosing a lineup."""
        is_preview = self._request and "teamPreview" in self._request
        if not is_preview or self._sheets_refused or self.open_sheets:
            return 0.0
        return max(0.0, self._sheets_due - time.monotonic())

    def read(self, lines: list[str]) -> None:
        for line in lines:
            self._read_line(line)

    def catch_up(self, scrollback: list[str]) -> bool:
        """Adds the lines missed before a rejoin. Returns False if this is a different battle."""
        replayed = Room(self.tag, self._dex, self._user, self.entry)
        replayed.read(scrollback)
        known = [line for line in self.lines if is_battle_line(line)]
        if replayed.role != self.role or replayed.lines[: len(known)] != known:
            return False
        self.lines += replayed.lines[len(known) :]
        self.ended, self.winner = replayed.ended, replayed.winner
        return True

    def _read_line(self, line: str) -> None:
        _, kind, rest = [*line.split("|", 2), "", ""][:3] if line.startswith("|") else ("", "", "")
        if kind == "request" and rest:
            self._read_request(orjson.loads(rest))
        elif kind == "error":
            self._read_error(line)
        elif kind == "inactive" and (left := _TIME_LEFT.match(rest)):
            self.spare_seconds = min(TURN_SHARE * int(left[1]), BATTLE_SHARE * int(left[2]))
        elif kind == "inactiveoff":
            self.spare_seconds = math.inf
        elif kind == "player":
            self._read_player(*rest.split("|")[:2])
        elif kind in ("win", "tie"):
            roles = {to_id(name): role for role, name in self.names.items()}
            self.ended, self.winner = True, roles.get(to_id(rest))
            self.lines.append(f"|win|{self.winner}" if self.winner else "|tie")
        elif kind == "uhtml" and rest.startswith("otsrequest|"):
            self._answer_sheet_question()
        elif is_battle_line(line):
            self.lines.append(line)
        elif not kind and line.endswith("rejected open team sheets."):
            self._sheets_refused = True

    def _read_player(self, role: str, name: str = "") -> None:
        if name and role not in self.names:
            self.lines.append(f"|player|{role}|{role}||")
        if name:  # The line comes again, empty, when a player leaves, and on a change of name.
            self.names[role] = name
        if to_id(name) == self._user and not self.role:
            self.role, self.seat = role, Seat(self._dex, int(role[1]) - 1, self.entry.seed)

    def _answer_sheet_question(self) -> None:
        if self._sheets_asked:
            return
        self._sheets_asked = True
        if self.entry.sheets is Sheets.ACCEPT:
            self._sheets_answer = "/acceptopenteamsheets"
            self._sheets_due = time.monotonic() + SHEET_WAIT_SECONDS
        elif self.entry.sheets is Sheets.REFUSE:
            self._sheets_answer = "/rejectopenteamsheets"
        self.commands += filter(None, [self._sheets_answer])

    def _read_request(self, request: Request) -> None:
        if self._answered and self._answered[0] == request["rqid"]:
            self.send_again()
        else:
            self._request, self._answered = None if request.get("wait") else request, None

    def _read_error(self, line: str) -> None:
        if line.startswith("|error|[Unavailable choice]"):
            self.lines.append(line)
        elif any(words in line for words in _HARMLESS_ERRORS):
            return
        elif "open team sheets" in line:
            self._sheets_refused = True
        else:
            log.warning("%s: %r", self.tag, line.removeprefix("|error|"))
            if "[Invalid choice]" in line and self._answered and self._answered[1] != "default":
                self.invalid_choices += 1
                self.seat.steps[-1].refused = True
                self._choose(self._answered[0], "default")

    def send_again(self) -> None:
        """Resends the open-sheet answer and the latest choice, in case they were lost."""
        if self.sheet_wait:
            self.commands.append(self._sheets_answer)
        if self._answered and not self.ended:
            self._choose(*self._answered)

    def repeat_if_unanswered(self) -> None:
        if self._answered and time.monotonic() - self._chosen_at > self._resend_after:
            waited = self._resend_after
            self.send_again()
            self._resend_after = 2 * waited

    def _choose(self, number: int, choice: str) -> None:
        self._request, self._answered = None, (number, choice)
        self._chosen_at, self._resend_after = time.monotonic(), RESEND_SECONDS
        self.commands.append(f"/choose {choice}|{number}")

    def needs_answer(self) -> bool:
        """Whether a choice is due.

        If so, the seat now has the request, and `answer`, `submit` or `give_up` must follow.
        """
        if not self._request or self.ended or not self.role or self.sheet_wait:
            return False
        self.deliver(self._request)
        self.seat.seconds_to_think = self.spare_seconds
        self.seat.game_before = self.game_before.seat if self.game_before else None
        return True

    def deliver(self, request: Request | None = None) -> None:
        self.seat.receive(self.lines[self._delivered :], request)
        self._delivered = len(self.lines)

    def answer(self, action: JointAction) -> None:
        self.submit(self.seat.answer(action))

    def submit(self, choice: str) -> None:
        assert self._request
        self._choose(self._request["rqid"], choice)

    def give_up(self, error: Exception) -> None:
        """Submits Showdown's default choice after the agent raised, to keep the battle going."""
        self.errors += 1
        log.warning("%s: the agent failed (%r), so the server chooses for it.", self.tag, error)
        self.seat.forget()
        self.submit("default")
