"""What an agent brings to a server's battles."""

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
    """What we bring to one battle, or to one best-of-three."""

    agent: Chooser
    team: str
    sheets: Sheets
    seed: int


def draw_entries(
    agent: Chooser, teams: Sequence[str], sheets: Sheets | None, open_sheets: float
) -> Iterator[Entry]:
    """Unseeded: an opponent must not be able to foresee the teams or the choices.

    Without `sheets`, it accepts them with the chance `open_sheets`.
    """
    rng = secrets.SystemRandom()
    while True:
        wanted = Sheets.ACCEPT if rng.random() < open_sheets else Sheets.REFUSE
        yield Entry(agent, rng.choice(teams), sheets or wanted, rng.getrandbits(53))
