"""One game's review, as work for a worker."""

import random
from dataclasses import dataclass

from vgc_rl.agents.roster import Link, SearchSpec, build_lookahead
from vgc_rl.coach.analysis import Analyst
from vgc_rl.coach.review.findings import Review
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.coach.review.reviewer import Reviewer
from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown


@dataclass(frozen=True)
class ReviewJob:
    format: str
    judge: SearchSpec
    seed: int
    player: str | None
    my_team: str | None
    log: str = ""
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> Review | UserError:
        """The error says why the game cannot be reviewed."""
        lookahead = build_lookahead(self.judge, load_dex(showdown, self.format), showdown)
        try:
            replay = OpenedReplay.of(self.log, lookahead.usage, self.player, self.my_team)
        except UserError as error:
            return error
        assert self.judge.outcomes
        analyst, rng = Analyst(lookahead, self.judge.outcomes), random.Random(self.seed)
        return Reviewer(analyst, replay, rng, link.heartbeat).review()
