"""An agent's results on a Showdown server."""

import logging
from dataclasses import dataclass, field

from vgc_rl.evaluation.score import MatchScore
from vgc_rl.live.room import Room

log = logging.getLogger(__name__)


@dataclass
class LiveScore:
    score: MatchScore = field(default_factory=MatchScore)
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
        verb = room.result.capitalize()
        log.info("%s against %r; %d won of %d.", verb, room.opponent, score.wins, score.battles)
