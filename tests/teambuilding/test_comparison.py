"""Comparing versions of a team."""

import json
import random
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import DATA

from vgc_rl.errors import UserError
from vgc_rl.teambuilding.comparison import Comparison, PairedScore

TEAM = DATA / "pastes" / "clean.txt"
COMPARE = "compare --set max_turns=30"


def test_a_team_against_itself_differs_by_exactly_nothing(command):
    found = json.loads(command(f"{COMPARE} -n 8 --mode sampled --json", TEAM, TEAM))
    assert found["difference"] == 0 and found["ci95"][0] < 0 < found["win_rate_a"] < 1
    assert [row["difference"] for row in found["matchups"]] == [0] * 8
    with pytest.raises(UserError, match="from 2 to 26 teams"):
        command(COMPARE, TEAM)


def test_a_team_that_cannot_attack_is_found_worst_unless_the_battles_are_too_few(command):
    idle = re.sub(r"(- .*\n)+", "- Rest\n", TEAM.read_text(encoding="utf-8") + "\n")
    Path("idle.txt").write_text(idle, encoding="utf-8")
    line = f"{COMPARE} --agent fuzzy_heuristic idle.txt"
    text = command(f"{line} -n 20 --field", TEAM, TEAM, TEAM)
    assert "B and C are the same team.\nB is better than A" in text
    assert "too few to tell" in command(f"{line} -n 1 --field", TEAM, TEAM)


class Coins:
    """In place of battles: each team wins at its own rate, with luck that they partly share."""

    job_battles = 100

    def __init__(self, rates, seed):
        self.rates, self.rng = rates, random.Random(seed)

    def apart(self, teams, numbers):
        match = SimpleNamespace(spec=SimpleNamespace(teams=("", "foe")))
        won, lost = (SimpleNamespace(winner=n, match=match, box_score=None) for n in (0, 1))
        shared = [self.rng.random() for _ in numbers]
        lucks = [
            [s if self.rng.random() < 0.8 else self.rng.random() for s in shared] for _ in teams
        ]
        rows = zip(teams, lucks, strict=True)
        yield [[won if luck < self.rates[team] else lost for luck in row] for team, row in rows]


def decided(dex, teams, rates, seed):
    comparison = Comparison(
        dex, Coins(dict(zip(teams, rates, strict=False)), seed), teams[: len(rates)]
    )
    comparison.play_until_decided()
    return comparison


def test_it_plays_each_team_until_its_place_is_decided(dex, teams):
    comparison = decided(dex, teams, [0.2, 0.5, 0.56, 0.5], seed=0)
    assert comparison.ranking()[::3] == [2, 0] and comparison.score(2, 1).is_clear
    assert comparison.score(1, 3).is_negligible
    assert len(comparison.wins[0]) < len(comparison.wins[2]) < len(comparison.wins[1])


def test_looking_many_times_seldom_finds_a_difference_that_is_not_there(dex, teams):
    scores = [decided(dex, teams, [0.5, 0.5], seed).score(0, 1) for seed in range(150)]
    assert sum(score.is_clear for score in scores) <= 12
    assert all(score.is_clear or score.is_negligible for score in scores)


@pytest.mark.parametrize(("pairs", "a", "b"), [(20, 0.2, 0.2), (200, 0.3, 0.1), (200, 0.02, 0.02)])
def test_the_interval_covers_the_truth(pairs, a, b):
    rng, covered = random.Random(0), 0
    for _ in range(1000):
        kinds = rng.choices("abn", (a, b, 1 - a - b), k=pairs)
        low, high = PairedScore(0, *map(kinds.count, "abn")).interval
        covered += low <= a - b <= high
    assert 930 <= covered <= 985


def test_a_difference_over_many_battles_is_listed_before_one_over_a_single_battle(dex, teams):
    comparison = Comparison(dex, None, teams[:2])
    comparison.foes = ["rare"] + ["common"] * 40
    comparison.wins = [[True] * 9 + [False] * 32, [False] * 39 + [True] * 2]
    assert list(comparison.scores_by(0, 1, lambda foe: [foe])) == ["common", "rare"]
