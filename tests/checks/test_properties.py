"""Seeded battles with every check on: a small `vgc-rl verify`."""

import itertools
import re
from dataclasses import replace

import pytest
from support import DATA, REG_I, REG_MB, matches

from vgc_rl.agents.random_agent import RandomAgent
from vgc_rl.agents.roster import Link
from vgc_rl.battle import tracker
from vgc_rl.checks.job import PLAYERS, CheckJob, compare_with_stock
from vgc_rl.checks.reproduce import reproduce
from vgc_rl.checks.verify import as_text, summarise
from vgc_rl.config import Config
from vgc_rl.errors import RunError, UserError
from vgc_rl.rollout.arena import Arena
from vgc_rl.runtime.failures import load_failure, save_failure
from vgc_rl.showdown.dex import require_vgc_format
from vgc_rl.teams.files import load_teams
from vgc_rl.teams.generation import generate_teams

FORMATS = [REG_MB, REG_I, "gen9championsvgc2026regma", "gen9vgc2024regg", "gen9vgc2023regd"]


def check(showdown, teams, format, battles):
    players = itertools.cycle(PLAYERS)
    games = [
        replace(m, players=("random", next(players))) for m in matches(teams, (), battles, format)
    ]
    job = CheckJob(games, 100, probe_every=10, compare_every=2)
    findings = job.run(showdown, Link())
    assert [outcome.error for outcome in findings.failures] == []
    assert findings.counts["decisions"] > 10 * battles
    assert findings.counts["decisions_probed"] and findings.counts["battles_compared_with_stock"]
    return findings


@pytest.mark.parametrize("format", FORMATS)
def test_generated_teams(showdown, format):
    check(showdown, generate_teams(showdown, format, 8, seed=0), format, 10)


@pytest.mark.parametrize("path", sorted((DATA / "teams").iterdir()), ids=lambda path: path.stem)
def test_awkward_teams(showdown, path):
    format = REG_I if path.name.startswith("regi-") else REG_MB
    [team] = load_teams(showdown, format, path)
    check(showdown, [team.packed], format, 16)


def test_bundled_teams_and_our_rules(showdown, teams):
    findings = check(showdown, teams, REG_MB, 40)
    summary = summarise(findings)
    assert summary["rules"]["must_fail"]["right"] == 1
    for name in ("order", "targets", "failure", "damage", "knock_out"):
        assert summary["rules"][name]["compared"] > 500 and summary["rules"][name]["right"] > 0.98
    assert summary["median_range"] < 1.25 and "right of" in as_text(summary)


def test_what_verify_saves_fails_the_same_way_again(showdown, teams, tmp_path, monkeypatch):
    monkeypatch.setitem(tracker.dispatch._HANDLERS, "-unboost", lambda state, line: None)
    job = CheckJob(matches(teams, ("random", "random"), 4), 100, 10, 0)
    failed, *_ = job.run(showdown, Link()).failures
    save_failure(tmp_path / "failed.json", failed)
    assert "boosts" in failed.error
    with pytest.raises(RunError, match=re.escape(failed.error)):
        reproduce(load_failure(tmp_path / "failed.json"), Config())


def test_the_comparison_with_stock_notices_a_changed_line(showdown, dex, teams):
    arena = Arena(showdown, dex, {"random": RandomAgent()}, 2, 100)
    games = list(arena.play(matches(teams, ("random", "random"), 2)))
    games[1].seats[0].steps[2].lines.pop()
    compare_with_stock(dex, games, lambda: None)
    assert [bool(game.error) for game in games] == [False, True]


@pytest.mark.parametrize("format", ["gen9ou", "gen9randomdoublesbattle", "gen8vgc2022", "regz"])
def test_other_formats_are_refused_with_the_list(showdown, format):
    with pytest.raises(UserError, match=REG_I):
        require_vgc_format(showdown, format)
