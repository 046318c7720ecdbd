"""Reviews of games."""

import contextlib
import json
import random
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from label_check import own_log, play, spectator_log
from support import HOSTILE, REG_I, REG_MB, Duel, as_written, configure, mon

from vgc_rl.agents.roster import Link
from vgc_rl.cli import reviewing
from vgc_rl.coach.analysis import is_within_noise
from vgc_rl.coach.calibration import IN_ITS_FORMAT
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.review.findings import Review
from vgc_rl.coach.review.job import ReviewJob
from vgc_rl.coach.review.luck import OTHERWISE, causes_of
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.replays.human import decisions
from vgc_rl.showdown.dex import load_dex
from vgc_rl.teams.usage_files import load_usage


def named(log, first, second):
    for role, name in ("p1", first), ("p2", second):
        log = log.replace(f"|{role}|{role}|", f"|{role}|{name}|")
        log = log.replace(f"|win|{role}", f"|win|{name}")
    return log


@pytest.fixture(scope="module")
def games(showdown, dex, teams):
    """One with open sheets, and one with closed."""
    return sorted(play(showdown, dex, teams, 2, "fuzzy_heuristic"), key=lambda game: game.number)


@pytest.fixture
def review(context, monkeypatch, capsys):
    configure(context, review_outcomes=1)
    monkeypatch.setattr(reviewing, "open_context", lambda _: contextlib.nullcontext(context))

    def run(path, **options):
        reviewing.review(Path(path), as_json=True, **options)
        return json.loads(capsys.readouterr().out)

    return run


def reviewed(context, log, outcomes=1):
    configure(context, review_outcomes=outcomes)
    judge = find_judge(context.config, context.dex, "pretrained")
    return ReviewJob(context.dex.format, judge, 0, "p1", None, log).run(context.showdown, Link())


def test_a_folder_gives_a_page_for_each_game_and_names_stay_text(review, games, caplog):
    Path("mine").mkdir()
    for game, players in zip(games, [("Me", HOSTILE), ("Rival", "Me")], strict=True):
        log = named(spectator_log(game), *players) + f"\n|c|Rival|{HOSTILE}"
        Path("mine", f"{game.number}.log").write_text(log, encoding="utf-8")
    Path("mine", "cut.log").write_text(log[: log.index("|turn|2")], encoding="utf-8")
    found = review("mine")

    assert (found["games"], found["skipped"]) == (2, 1) and "cut short" in caplog.text
    assert found["wins"] == (games[0].winner == 0) + (games[1].winner == 1)
    for each, game in zip(found["reviews"], games, strict=True):
        turns = each["turns"]
        assert [turn["turn"] for turn in turns] == list(range(1, game.turn + 1))
        assert all(0 <= t["win_chance"] <= 1 and t["played"] and t["best"] for t in turns)
        assert not any(turn["problem"] for turn in turns)
        parts = [turns[0]["swing"][part] for part in ("choice", "read", "dice", "rest")]
        assert sum(parts) == pytest.approx(turns[1]["win_chance"] - turns[0]["win_chance"])
    for path in Path(found["page"]), Path(found["reviews"][0]["page"]):
        page, source = as_written(path), path.read_text(encoding="utf-8")
        assert (
            HOSTILE in page.text and page.scripts == [] and "The judge is pretrained" in page.text
        )
        assert not re.search(r'src=|href="\w+:', source)
    assert set(re.findall(r'href="#([\w-]+)', source)) <= set(re.findall(r'id="([\w-]+)', source))


def test_what_cannot_be_reviewed_says_why(review, games, dex, teams):
    log = named(spectator_log(games[0]), "Me", "Rival")
    cases = {
        "with no result. The file seems to be cut short": log[: len(log) // 2],
        f"add --set format={REG_I}": re.sub(r"\|tier\|.*", "|tier|[Gen 9] VGC 2025 Reg I", log),
        "holds no game: not a replay": "Dear diary",
    }
    for message, text in cases.items():
        Path("game.log").write_text(text, encoding="utf-8")
        with pytest.raises(UserError, match=message):
            review("game.log")
    with pytest.raises(UserError, match="'Me' and 'Rival' did"):
        OpenedReplay.of(log, load_usage(dex), "Nobody")
    other = next(team for team in teams if team not in games[0].match.spec.teams)
    with pytest.raises(UserError, match="not the team that was played"):
        OpenedReplay.of(log, load_usage(dex), "me", other)


def test_my_team_finds_my_side_and_gives_its_true_stats(games, dex):
    game = games[1]
    opened = OpenedReplay.of(spectator_log(game), load_usage(dex), None, game.match.spec.teams[1])
    true = game.seats[1].steps[0].request["side"]["pokemon"]
    rebuilt = opened.decisions[1][0].state.request["side"]["pokemon"]
    assert opened.side == 1
    assert [(e["stats"], e["moves"]) for e in rebuilt] == [(e["stats"], e["moves"]) for e in true]


def scene(showdown, ours, theirs="move 1 1, move 1 1"):
    attackers = [
        mon(name, "closecombat,protect", evs=",32,,,,32") for name in ("Lucario", "Gallade")
    ]
    mine = [
        mon("Garchomp", "earthquake,healingwish", evs=",32,,,,32"),
        mon("Jolteon", "ember,protect", evs=",,,,,32"),
    ]
    duel = Duel(showdown, mine, attackers)
    duel.play(ours, theirs)
    return "\n".join([*own_log(duel, 0), "|win|p2"])


def test_a_choice_is_judged_by_what_could_be_known_and_the_read_by_the_rest(context, monkeypatch):
    # Our back two never come in, and would be drawn otherwise for each game.
    monkeypatch.setattr(decisions, "random", SimpleNamespace(Random=lambda _: random.Random(0)))
    hit, blocked = (
        reviewed(context, scene(context.showdown, "move 2, move 1 1", theirs), 200).turns[0]
        for theirs in ("move 1 1, move 1 1", "move 2, move 2")
    )
    assert hit.played == "Garchomp: Healing Wish; Jolteon: Ember on Lucario"
    assert "mistake" in hit.verdict and "Garchomp: Healing Wish" in hit.faults
    assert (hit.options, hit.swing.choice) == (blocked.options, blocked.swing.choice)
    [point] = Review("", "", "lost", True, [], "", [], False, [hit]).turning_points()
    assert point.turn == 1 and "Your choice cost you" in point.text and hit.best in point.text
    assert blocked.swing.read > hit.swing.read


def test_the_dice_are_named_for_whom_they_favoured(dex):
    lines = """|move|p2a: Incineroar|Fake Out|p1a: Garchomp
|cant|p1a: Garchomp|flinch
|move|p1b: Rotom|Hydro Pump|p2a: Incineroar|[miss]
|-miss|p1b: Rotom|p2a: Incineroar
|move|p2b: Milotic|Scald|p1b: Rotom
|-crit|p1b: Rotom
|-status|p1b: Rotom|brn""".split("\n")
    bad = ["Rotom missed", "a critical hit on Rotom", "Rotom was burned"]
    assert causes_of(dex, lines, "p1", is_good=False) == bad
    assert causes_of(dex, lines, "p1", is_good=True) == [OTHERWISE]
    assert causes_of(dex, lines, "p2", is_good=True)[0] == "the foe's Rotom missed"


def test_a_difference_counts_only_if_it_is_both_steady_and_large():
    best, weights, win_chance = np.array([0.2, -0.2, 0.4, 0.0]), np.full(4, 0.25), IN_ITS_FORMAT
    assert not is_within_noise(best - 0.3, best, weights, win_chance)
    assert is_within_noise(best - 0.01, best, weights, win_chance)
    assert is_within_noise(best - [1.2, 0, 0, 0], best, weights, win_chance)
    assert (win_chance(-1), win_chance(1.2)) == (0, 1) and win_chance(0.1) > win_chance(0)


def test_a_judge_is_less_sure_in_a_format_that_it_never_trained_in(showdown):
    at_home, away = (
        find_judge(Config(format=format), load_dex(showdown, format), "pretrained").calibration
        for format in (REG_MB, REG_I)
    )
    assert at_home(-0.8) < away(-0.8) < 0.5 < away(0.8) < at_home(0.8)
