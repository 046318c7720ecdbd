"""Measures `review`: its calibration on people's games, and whether it finds planted mistakes.

python tests/review_check.py calibration REVIEWS.json [away]  # the output of `review FOLDER --json`
python tests/review_check.py planted TEAMS GAMES
"""

import json
import random
import sys
from pathlib import Path

import numpy as np
import torch
from label_check import spectator_log
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from vgc_rl.agents.roster import Link, build_agent
from vgc_rl.agents.seat import JointAction
from vgc_rl.coach.calibration import IN_ANOTHER_FORMAT, IN_ITS_FORMAT
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.review.job import ReviewJob
from vgc_rl.config import Config
from vgc_rl.rollout.arena import Arena, Match
from vgc_rl.runtime.context import open_context
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.sampling import draw_battle

CLOSE = 0.3
"""A value nearer 0 than this."""


def calibration(reviews, used):
    rows = [
        (turn["win_chance"], review["result"] == "won")
        for review in reviews
        for turn in review["turns"]
        if review["result"] != "tied"
    ]
    chances, wins = np.array(rows).T
    for fifth in range(5):
        inside = np.minimum(chances // 0.2, 4) == fifth
        said, won = chances[inside].mean(), wins[inside].mean()
        print(f"{inside.sum()} turns: said {said:.1%}, won {won:.1%}")
    raw = (logit(chances.clip(1e-3, 1 - 1e-3)) + used.optimism) / used.confidence

    def surprise(fit):
        return -log_expit((2 * wins - 1) * (fit[0] * raw - fit[1])).mean()

    fit = minimize(surprise, [1, 0]).x
    brier = ((chances - wins) ** 2).mean(), ((expit(fit[0] * raw - fit[1]) - wins) ** 2).mean()
    print("The best fit is Calibration({:.2f}, {:.2f})".format(*fit))
    print("Brier score {:.3f}; with that, {:.3f}".format(*brier))


class Saboteur:
    """Plays as `agent`, but for one uniformly random choice, on a close turn."""

    def __init__(self, agent):
        self.agent, self.planted = agent, {}

    def choose(self, seats):
        actions = self.agent.choose(seats)
        for number, (seat, action) in enumerate(zip(seats, actions, strict=True)):
            is_close = "active" in seat.state.request and abs(action.output.value) < CLOSE
            if is_close and seat not in self.planted and seat.rng.random() < 0.35:
                self.planted[seat] = seat.state.turn
                actions[number] = JointAction(*seat.rng.choice(seat.choices.pairs()))
        return actions


def planted(context, games, judge="pretrained"):
    """For each game: the planted turn's rank among that side's worst, from 0, and the turns."""
    config, rng, teams = context.config, random.Random(0), context.teams.evaluation
    spec = find_judge(config, context.dex, judge)
    agent = build_agent(spec.search.network, context.dex, Stopwatch())
    agents = {"saboteur": Saboteur(agent), "other": agent}
    matches = [
        Match(draw_battle(config, rng, teams, teams), tuple(agents)) for _ in range(2 * games)
    ]
    played = list(Arena(context.showdown, context.dex, agents, 64, 60).play(matches))
    turns = agents["saboteur"].planted
    usable = [g for g in sorted(played, key=lambda g: g.number) if g.ended and g.seats[0] in turns]
    for game in usable[:games]:
        job = ReviewJob(config.format, spec, 0, "p1", game.match.spec.teams[0], spectator_log(game))
        review = job.run(context.showdown, Link())
        # On a tie, the planted turn is put last.
        turn = turns[game.seats[0]]
        worst = sorted(review.turns, key=lambda each: (each.swing.choice or 0, each.turn == turn))
        yield [each.turn for each in worst].index(turn), len(worst)


if __name__ == "__main__":
    if sys.argv[1] == "calibration":
        used = IN_ANOTHER_FORMAT if "away" in sys.argv[3:] else IN_ITS_FORMAT
        calibration(json.loads(Path(sys.argv[2]).read_bytes())["reviews"], used)
    else:
        torch.set_num_threads(1)
        with open_context(Config(eval_teams=sys.argv[2], open_team_sheets=0.5)) as opened:
            ranks, lengths = np.array(list(planted(opened, int(sys.argv[3])))).T
        by_chance = np.minimum(1, 3 / lengths).mean()
        print(
            f"Of {len(ranks)}: the worst {sum(ranks < 1)}, among the three worst {sum(ranks < 3)}."
        )
        print(f"By chance it would be among them {by_chance:.0%} of the time.")
