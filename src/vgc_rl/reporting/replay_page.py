"""A Showdown replay page, with notes and a log that need no network."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from vgc_rl.reporting.board_view import Board
from vgc_rl.reporting.narration import narrate
from vgc_rl.reporting.pages import render, signature
from vgc_rl.showdown.protocol import is_battle_line


class Player(NamedTuple):
    name: str
    team: str


class Note(NamedTuple):
    played: str
    win_chance: float | None
    likeliest: list[tuple[str, float]]


class Step(NamedTuple):
    """The lines before a request, the board if a turn began, and a note on the choice made."""

    lines: list[str]
    board: Board | None
    note: Note | None


@dataclass
class Turn:
    title: str
    board: Board | None = None
    parts: list[Note | str] = field(default_factory=list)
    """Decisions, and the sentences that tell what followed."""


Steps = Sequence[Step]


def replay_page(players: Sequence[Player], side: int, steps: Steps, judge: str | None) -> str:
    role, turns = f"p{side + 1}", [Turn("Team preview")]
    for lines, board, note in steps:
        for line in lines:
            if line.startswith("|turn|"):
                turns.append(Turn(f"Turn {line.removeprefix('|turn|')}", board))
            turns[-1].parts += narrate([line], role)
        turns[-1].parts += [note] if note else []
    last = next((line for line in reversed(steps[-1][0]) if line.startswith("|win|")), "")
    winner = {"|win|p1": players[0].name, "|win|p2": players[1].name}.get(last)
    return render(
        "replay.html",
        signature=signature("watch"),
        us=players[side],
        foe=players[1 - side],
        winner=winner,
        judge=judge,
        turns=turns,
        log=_showdown_log(players, steps),
    )


def _showdown_log(players: Sequence[Player], steps: Steps) -> Markup:
    """Returns the log for Showdown's replay viewer. It goes in a script element, which does not
    decode HTML entities."""
    names = {f"p{n}": f"{_one_field(p.name)} ({n})" for n, p in enumerate(players, start=1)}
    log = []
    for lines, _, note in steps:
        for line in filter(is_battle_line, lines):
            parts = line.split("|")
            if parts[1] in ("player", "win"):
                place = 3 if parts[1] == "player" else 2
                parts[place] = names.get(parts[2], parts[place])
            log.append("|".join(parts))
        if note and note.win_chance is not None:
            likeliest = " / ".join(f"{chance:.0%} {choice}" for choice, chance in note.likeliest)
            log.append(f"|c|vgc-rl|{note.win_chance:.0%} to win. {_one_field(likeliest)}")
    # With no "<" left, nothing in it can end the element, or open another.
    return Markup("\n".join(log).replace("<", "\N{FULLWIDTH LESS-THAN SIGN}"))


def _one_field(text: str) -> str:
    return re.sub(r"[|\r\n]", " ", text)
