"""Advice on lineups and matchups."""

import contextlib
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import DATA, REG_MB, configure, mon

from vgc_rl.cli import advising
from vgc_rl.coach.advice import Adviser, all_lineups, costs_by_pokemon
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.matchup_sheet import matchup_sheet
from vgc_rl.coach.preview_game import maximin, solve_preview
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.teams.files import bundled_teams
from vgc_rl.teams.packed import species_of


def test_advice_brings_the_only_one_that_can_attack(context):
    idle = [mon(name, "healingwish") for name in ("Pichu", "Cleffa", "Igglybuff", "Togepi")]
    mine = "]".join([*idle, mon("Gardevoir", "dazzlinggleam", evs=",,,32,,32")])
    theirs = "]".join(mon(name) for name in ("Gible", "Axew", "Deino", "Bagon"))
    configure(context, max_turns=6)
    advice = Adviser(context.config, context.dispatcher, "random", mine).lineups([theirs], 80)
    assert len(advice.tried) == 30 and len(advice.finalists) == 6
    for lineup, score in advice.tried.items():
        assert 4 in (*lineup.leads, *lineup.back) or not (score.wins or lineup in advice.finalists)
    best, score = next(iter(advice.finalists.items()))
    assert score.wins and score.battles < advice.tried[best].battles
    assert advising._picture(advice, list("ABCDE")).startswith(b"\x89PNG")


def test_advise_lists_the_matchups_in_a_folder(context, monkeypatch, capsys):
    monkeypatch.setattr(
        "vgc_rl.cli.advising.open_context", lambda _: contextlib.nullcontext(context)
    )
    Path("field").mkdir()
    for path in sorted(bundled_teams(REG_MB).iterdir())[:3]:
        shutil.copy(path, "field")
    advising.advise(DATA / "pastes" / "clean.txt", Path("field"), "random", 4, as_json=True)
    found = json.loads(capsys.readouterr().out)
    rows = found["matchups"]
    assert [row["battles"] for row in rows] == [4] * 3 and rows[0]["wins"] >= rows[-1]["wins"]
    assert "The worst of 3 matchups" in advising.matchups_text(found, "random")


def test_six_names_are_filled_anew_for_each_battle_and_a_whole_paste_is_not(context):
    names, whole = (
        context.teams.fillings(DATA / "pastes" / name, 6, random.Random(0))
        for name in ("six-names.txt", "clean.txt")
    )
    [(likeliest, drawn)] = names.items()
    assert len(set(drawn)) > 3 and all(species_of(team) == species_of(likeliest) for team in drawn)
    assert all(fillings == [team] for team, fillings in whole.items())


def test_the_dearest_pokemon_is_the_one_whose_teams_beat_us():
    teams = [("AB", 0.2), ("AC", 0.4), ("BC", 0.6), ("DC", 0.8)]
    assert costs_by_pokemon(teams)[0] == pytest.approx(("A", 2, 0.3, 0.7, 0.2))


def test_maximin_mixes_so_that_no_column_gains():
    assert maximin(np.array([[2.0, -1], [-1, 1], [-2, -2]])) == pytest.approx([0.4, 0.6, 0])


def test_the_matchup_is_worked_out_and_its_preview_is_solved(context, teams):
    mine = "]".join([*teams[0].split("]")[:4], mon("Magikarp")])
    theirs = "]".join([*teams[1].split("]")[:3], mon("Jolteon", "thunderbolt", "", "choicescarf")])
    spec = BattleSpec(REG_MB, (mine, theirs), 0, True)
    sheet = matchup_sheet(context.showdown, context.dex, spec)
    assert sheet.speeds[0] == ("Jolteon", False, 225)  # (130 + 20) x 1.5
    [hit] = (row for row in sheet.damage if (row.attacker, row.target) == ("Jolteon", "Magikarp"))
    assert 1 < hit.low < hit.high < 1.25 * hit.low and hit.move == "Thunderbolt"

    judge = find_judge(context.config, context.dex, "pretrained")
    lookahead, lineups = judge.analyst(context.dex, context.showdown).lookahead, [*all_lineups(5)]
    solved = solve_preview(lookahead, spec, dict.fromkeys(lineups, 0.6))
    assert sum(solved.their_leads.values()) == pytest.approx(1, abs=0.02)
    assert 0.3 < solved.win_chance < 0.6  # A foe who adapts gains by it.
    solved = solve_preview(lookahead, spec, dict.fromkeys(lineups, 0.1) | {lineups[7]: 0.9})
    assert list(solved.ours) == [lineups[7]]
