"""An agent on a Showdown server."""

import logging
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from vgc_rl.agents.roster import build_agent
from vgc_rl.agents.seat import Agent
from vgc_rl.live.room import Entry, Room, Sheets
from vgc_rl.stages.agent_names import find_agent
from vgc_rl.stages.evaluation import Score
from vgc_rl.stages.setting import Setting
from vgc_rl.stopwatch import Stopwatch

log = logging.getLogger(__name__)


@dataclass
class Tally:
    score: Score = field(default_factory=Score)
    abandoned: int = 0
    """Battles whose room vanished, as when the server restarts."""

    def add(self, room: Room) -> None:
        score = self.score
        score.invalid_choices += room.invalid_choices
        score.errors += room.errors
        if room.role:
            score.search.add(room.seat.search_notes())
        if not room.ended:
            self.abandoned += 1
            return
        score.wins += room.winner == room.role
        score.losses += room.winner not in (room.role, None)
        score.ties += room.winner is None
        verb = "Tied" if room.winner is None else "Won" if room.winner == room.role else "Lost"
        log.info("%s against %r; %d won of %d.", verb, room.opponent, score.wins, score.battles)


def local_agent(setting: Setting, name: str, greedy: bool) -> Agent:
    """Built in this process, not in a worker."""
    return build_agent(find_agent(setting, name, greedy), setting.dex, Stopwatch())


def entries_of(
    setting: Setting, agent: Agent, teams: Sequence[str], sheets: Sheets | None
) -> Iterator[Entry]:
    """Unseeded: an opponent must not be able to foresee the teams or the choices."""
    rng = secrets.SystemRandom()
    while True:
        wanted = Sheets.ACCEPT if rng.random() < setting.config.open_team_sheets else Sheets.REFUSE
        yield Entry(agent, rng.choice(teams), sheets or wanted, rng.getrandbits(53))
