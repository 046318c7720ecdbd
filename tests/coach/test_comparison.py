"""Comparing two teams."""

import contextlib
import json
import random
import re
from pathlib import Path

import pytest
from support import DATA, configure

from vgc_rl.cli import comparing
from vgc_rl.cli.options import Mode
from vgc_rl.coach.comparison import PairedScore

TEAM = DATA / "pastes" / "clean.txt"


@pytest.fixture
def compare(context, monkeypatch, capsys):
    configure(context, max_turns=30)
    monkeypatch.setattr(comparing, "open_context", lambda _: contextlib.nullcontext(context))

    def run(*arguments, **options):
        comparing.compare(*arguments, **options)
        return capsys.readouterr().out

    return run


def test_a_team_against_itself_differs_by_exactly_nothing(compare):
    found = json.loads(compare(TEAM, TEAM, battles=8, mode=Mode.SAMPLED, as_json=True))
    assert found["difference"] == 0 and found["ci95"][0] < 0 < found["win_rate_a"] < 1
    assert [row["difference"] for row in found["matchups"]] == [0] * 8


def test_a_team_that_cannot_attack_is_found_worse_unless_the_battles_are_too_few(compare):
    idle = re.sub(r"(- .*\n)+", "- Rest\n", TEAM.read_text(encoding="utf-8") + "\n")
    Path("idle.txt").write_text(idle, encoding="utf-8")
    options = {"field": TEAM, "agent": "fuzzy_heuristic"}
    assert "B is better" in compare(Path("idle.txt"), TEAM, battles=20, **options)
    assert "too few to tell" in compare(Path("idle.txt"), TEAM, battles=1, **options)


@pytest.mark.parametrize(("pairs", "a", "b"), [(20, 0.2, 0.2), (200, 0.3, 0.1), (200, 0.02, 0.02)])
def test_the_interval_covers_the_truth(pairs, a, b):
    rng, covered = random.Random(0), 0
    for _ in range(1000):
        kinds = rng.choices("abn", (a, b, 1 - a - b), k=pairs)
        low, high = PairedScore(0, *map(kinds.count, "abn")).interval
        covered += low <= a - b <= high
    assert 930 <= covered <= 985
