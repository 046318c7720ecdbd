"""Measures the coach.

python tests/review_check.py games P1.json P2.json [P1_WITH_ANOTHER_SEED.json]
python tests/review_check.py planted TEAMS GAMES
python tests/review_check.py positions P1.json POSITIONS
python tests/review_check.py finishing TEAMS GAMES

Each JSON file is the output of `review FOLDER --side p1 --json`, or the same for p2.
"""

import json
import random
import sys
from pathlib import Path

import numpy as np
import torch
from label_check import spectator_log
from scipy.optimize import minimize
from scipy.special import log_expit, logit

from vgc_rl.agents.mixing import SURE
from vgc_rl.agents.roster import Link, build_agent
from vgc_rl.agents.seat import JointAction
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.one_turn import judge_turn
from vgc_rl.coach.opening import open_position
from vgc_rl.coach.review.given_teams import GivenTeam, GivenTeams
from vgc_rl.coach.review.job import ReviewJob
from vgc_rl.config import Config
from vgc_rl.rollout.arena import Arena, Match
from vgc_rl.runtime.agent_names import find_player
from vgc_rl.runtime.context import open_context
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.sampling import draw_battle
from vgc_rl.teams.usage_tally import members_of

CLOSE = 0.3
"""A value nearer 0 than this."""


def reviews_in(path):
    return json.loads(Path(path).read_bytes())["reviews"]


def interval(figure, games):
    """A bootstrap over whole games, whose turns share a result."""
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(games), size=len(games)) for _ in range(300))
    return np.percentile([figure(np.vstack([games[n] for n in d])) for d in draws], [2.5, 97.5])


def slope_of_losses(turns):
    """1 if results fall by as much as choices are charged, in log-odds."""
    chance, loss, won = turns.T
    before = logit(chance.clip(0.005, 0.995))
    inputs = np.c_[logit((chance - loss).clip(0.005, 0.995)) - before, before, np.ones(len(won))]
    return minimize(lambda fit: -log_expit((2 * won - 1) * (inputs @ fit)).mean(), [1, 1, 0]).x[0]


def calibration(sides):
    games = [
        np.array(
            [(t["win_chance"], t["loss"], r["result"] == "won") for r in g for t in r["turns"]]
        )
        for g in zip(*sides, strict=True)
        if g[0]["result"] != "tied"
    ]
    turns = np.vstack(games)
    for fifth in range(5):

        def inside(rows, fifth=fifth):
            return rows[np.minimum(rows[:, 0] // 0.2, 4) == fifth]

        said, _, won = inside(turns).mean(0)
        low, high = interval(lambda rows: inside(rows)[:, 2].mean(), games)
        print(
            f"{len(inside(turns))} turns: said {said:.1%}, won {won:.1%} ({low:.1%} to {high:.1%})"
        )
    low, high = interval(slope_of_losses, games)
    print(
        f"The slope on the charged loss is {slope_of_losses(turns):.2f} ({low:.2f} to {high:.2f})."
    )
    for part in ("choice", "read", "dice", "rest"):
        totals = 100 * np.mean(
            [[sum(t["swing"][part] or 0 for t in r["turns"]) for r in side] for side in sides], 0
        )
        error = 1.96 * totals.std() / len(totals) ** 0.5
        print(f"{part}: {totals.mean():+.1f} ± {error:.1f} points a game")


def agreement(one, other):
    first, second = (
        {
            (r["page"][-21:], t["turn"])
            for r in reviews
            for t in r["turns"]
            if "mistake" in t["verdict"]
        }
        for reviews in (one, other)
    )
    both = len(first & second)
    print(f"Of {len(first)} and {len(second)} mistakes, {both} are in both.")


def positions(context, reviews, count):
    """For each: whether its best choice is the review's, or one that the review calls equal."""
    judge = find_judge(context.config, context.dex, "pretrained")
    turns = [turn for review in reviews for turn in review["turns"] if turn["options"]]
    for turn in random.Random(0).sample(turns, count):
        game, number = open_position(context.teams, turn["position"], "The position", GivenTeams())
        best = judge_turn(context, judge, game, number, ()).best
        equals = [option["choice"] for option in turn["options"] if option["is_best"]]
        if best not in equals:
            print(f"{best}\n  is not among {equals}\n{turn['position']}")
        yield best in equals


class Handover:
    """Plays as `agent` until that is sure to win, and then as `finisher`."""

    def __init__(self, agent, finisher):
        self.agent, self.finisher, self.turns = agent, finisher, {}

    def choose(self, seats):
        actions = self.agent.choose(seats)
        for seat, action in zip(seats, actions, strict=True):
            if action.output.value >= SURE and "active" in seat.state.request:
                self.turns.setdefault(seat, seat.state.turn)
        pairs = zip(seats, actions, strict=True)
        return [self.finisher.choose([s])[0] if s in self.turns else action for s, action in pairs]


def finishing(context, games):
    """The same won positions, against `fuzzy_heuristic`, are played on by each of three."""
    config, rng, teams = context.config, random.Random(0), context.teams.evaluation
    matches = [Match(draw_battle(config, rng, teams, teams), ("a", "b")) for _ in range(games)]

    def built(name, mode):
        return build_agent(find_player(config, context.dex, name, mode), context.dex, Stopwatch())

    for name, mode in ("pretrained", "greedy"), ("pretrained", "mixed"), ("fuzzy_heuristic", ""):
        first = Handover(built("pretrained", "greedy"), built(name, mode))
        agents = {"a": first, "b": built("fuzzy_heuristic", "")}
        played = Arena(context.showdown, context.dex, agents, 128, 60).play(matches)
        turns, wins = np.array(
            [
                (g.turn + 1 - first.turns[g.seats[0]], g.winner == 0)
                for g in played
                if g.seats[0] in first.turns
            ]
        ).T
        error = 1.96 * turns.std() / len(turns) ** 0.5
        won = f"won {wins.sum()} of {len(wins)}"
        print(f"{name} {mode}: {turns.mean():.2f} ± {error:.2f} turns; {won}")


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
        mine = GivenTeam.of(members_of(context.dex, game.match.spec.teams[0]), "The team")
        job = ReviewJob(config.format, spec, 0, "p1", GivenTeams(mine), spectator_log(game))
        review = job.run(context.showdown, Link())
        # On a tie, the planted turn is put last.
        turn = turns[game.seats[0]]
        worst = sorted(review.turns, key=lambda each: (each.swing.choice or 0, each.turn == turn))
        yield [each.turn for each in worst].index(turn), len(worst)


def main(check, *arguments):
    torch.set_num_threads(1)
    if check == "games":
        first, second, *again = map(reviews_in, arguments)
        calibration([first, second])
        for other in again:
            agreement(first, other)
        return
    path, count = arguments[0], int(arguments[1])
    teams = None if check == "positions" else path
    with open_context(Config(eval_teams=teams, open_team_sheets=0.5)) as context:
        if check == "positions":
            print(f"{sum(positions(context, reviews_in(path), count))} of {count} agree.")
        elif check == "finishing":
            finishing(context, count)
        else:
            ranks, lengths = np.array(list(planted(context, count))).T
            worst, among = sum(ranks < 1), sum(ranks < 3)
            print(f"Of {len(ranks)}: the worst {worst}, among the three worst {among}.")
            print(f"By chance it would be the worst {(1 / lengths).mean():.0%} of the time.")


if __name__ == "__main__":
    main(*sys.argv[1:])
