"""The agent, team, open-sheet answer and seed for each match on a server."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from vgc_rl.agents.seat import Chooser


class Sheets(StrEnum):
    ACCEPT = "accept"
    REFUSE = "refuse"
    IGNORE = "ignore"


@dataclass(frozen=True)
class Entry:
    """Our agent, team, open-sheet answer and seed for one battle or one best-of-three."""

    agent: Chooser
    team: str
    sheets: Sheets
    seed: int


def draw_entries(
    agent: Chooser, teams: Sequence[str], sheets: Sheets | None, open_sheets: float
) -> Iterator[Entry]:
    """Yields random entries, unseeded so that an opponent cannot predict the teams or choices.

    If `sheets` is None, each entry accepts open sheets with probability `open_sheets`.
    """
    rng = secrets.SystemRandom()
    while True:
        wanted = Sheets.ACCEPT if rng.random() < open_sheets else Sheets.REFUSE
        yield Entry(agent, rng.choice(teams), sheets or wanted, rng.getrandbits(53))
