"""The worker job that reviews one game."""

import random
from dataclasses import dataclass

from vgc_rl.agents.roster import Link
from vgc_rl.coach.judge import Judge
from vgc_rl.coach.review.findings import Review
from vgc_rl.coach.review.given_teams import GivenTeams
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.coach.review.reviewer import Reviewer
from vgc_rl.coach.review.unreadable import explaining_faults
from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown


@dataclass(frozen=True)
class ReviewJob:
    format: str
    judge: Judge
    seed: int
    player: str | None
    teams: GivenTeams
    log: str = ""
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> Review | UserError:
        """Returns the review, or an error that says why the game cannot be reviewed."""
        analyst = self.judge.analyst(load_dex(showdown, self.format), showdown)
        try:
            replay = OpenedReplay.of(self.log, analyst.lookahead.usage, self.player, self.teams)
            with explaining_faults(self.log, replay.dex):
                return Reviewer(analyst, replay, random.Random(self.seed), link.heartbeat).review()
        except UserError as error:
            return error
