"""Advice on lineups and matchups."""

import json
import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support import DATA, REG_MB, configure, mon

from vgc_rl.cli import advising
from vgc_rl.coach.advice import Adviser, Lineup, all_lineups, costs_by_pokemon
from vgc_rl.coach.judge import find_judge
from vgc_rl.coach.match_plan import answers
from vgc_rl.coach.preview_game import PreviewGame, maximin, preview_game, solve_preview
from vgc_rl.coach.scouting import scout
from vgc_rl.errors import UserError
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.teams.packed import species_of


def test_advice_brings_the_only_one_that_can_attack(context):
    idle = [mon(name, "healingwish") for name in ("Pichu", "Cleffa", "Igglybuff", "Togepi")]
    mine = "]".join([*idle, mon("Gardevoir", "dazzlinggleam", evs=",,,32,,32")])
    theirs = "]".join(mon(name) for name in ("Gible", "Axew", "Deino", "Bagon"))
    configure(context, max_turns=6)
    advice = Adviser(context.config, context.dispatcher, "random", mine, context.dex).lineups(
        [theirs], 80
    )
    assert len(advice.tried) == 30 and len(advice.finalists) == 6
    for lineup, score in advice.tried.items():
        assert 4 in (*lineup.leads, *lineup.back) or not (score.wins or lineup in advice.finalists)
    best, score = next(iter(advice.finalists.items()))
    assert score.wins and score.battles < advice.tried[best].battles


def test_advise_alone_meets_a_default_field_and_says_why_it_loses(command):
    line = "advise -n 3 --agent max_base_power --set max_turns=30 --json"
    found = json.loads(command(line, DATA / "pastes" / "clean.txt"))
    rows = found["matchups"]
    assert [row["battles"] for row in rows] == [3] * advising.FIELD_TEAMS
    assert rows[0]["wins"] > rows[-1]["wins"]
    assert all(row["lost_games"]["games"] == row["losses"] for row in rows)
    worst = rows[-1]["lost_games"]["knock_outs"][0]
    assert worst["attacker"] in rows[-1]["team"]
    text = advising.matchups_text(found, "max_base_power")
    assert "Their {attacker} knocked out your {victim} with {move}".format(**worst) in text
    assert "The worst of 40 matchups" in text and "in the hands of max_base_power" in text


def test_advise_against_one_team_prints_each_hit_with_its_conditions(command):
    teams = (DATA / "damage" / "regmb" / name for name in ("mine.txt", "theirs.txt"))
    text = command("advise -n 225 --agent random --set max_turns=1", *teams)
    assert "84.1-99.5%, no KO          Meganium-Mega: Solar Beam on Tyranitar\n" in text
    assert "The hardest hits that change in rain." in text
    assert "\n  182       364          12  Aerodactyl\n" in text
    assert Path(text.split("Heat map: ")[1].split("\n")[0]).read_bytes().startswith(b"\x89PNG")


def test_a_foes_games_give_its_team_and_its_habits(context):
    found = scout(context.teams.usage, DATA / "replays" / "twice", "p2", None)
    [game] = found.games
    numbers = list(game.members)
    lineups = found.lineups(numbers)
    assert sum(lineups.values()) == pytest.approx(1)
    assert {frozenset(numbers[n] for n in each.leads) for each in lineups} == {
        frozenset(game.entered[:2])
    }
    written = context.teams.members_in(found.team(context.dex))
    assert [m.moveset.moves for m in written] == [m.moveset.moves for m in game.members.values()]
    with pytest.raises(UserError, match="none of these games"):
        scout(context.teams.usage, DATA / "replays" / "twice", "p2", range(6))


def test_a_change_after_game_1_must_prove_clearly_better():
    ours = [Lineup((0, 1), (2, 3)), Lineup((2, 3), (0, 1))]
    game = PreviewGame(ours, ours, np.array([[0.5, -0.5], [0.0, 0.0]]))

    def play(contests, battles):
        is_usual = ours[0] in contests[0].their_lineups
        return [MatchScore(wins=w, losses=100 - w) for w in ((60, 65) if is_usual else (30, 55))]

    usual, counter = answers(SimpleNamespace(play=play), game, [], ours[0], {ours[0]: 1}, 100)
    assert (usual.their_leads, usual.is_counter, usual.change) == ((0, 1), False, None)
    assert (counter.their_leads, counter.is_counter, counter.change[0]) == ((2, 3), True, ours[1])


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


def test_a_matchups_preview_is_solved(context, teams):
    mine = "]".join([*teams[0].split("]")[:4], mon("Magikarp")])
    theirs = "]".join([*teams[1].split("]")[:3], mon("Jolteon", "thunderbolt", "", "choicescarf")])
    spec = BattleSpec(REG_MB, (mine, theirs), 0, True)
    judge = find_judge(context.config, context.dex, "pretrained")
    lookahead, lineups = judge.analyst(context.dex, context.showdown).lookahead, [*all_lineups(5)]
    game = preview_game(lookahead, spec, dict.fromkeys(lineups, 0.6))
    solved = solve_preview(game)
    assert sum(solved.theirs.values()) == pytest.approx(1, abs=0.02)
    ours = np.array([solved.ours.get(each, 0) for each in game.ours])
    theirs = np.array([solved.theirs.get(each, 0) for each in game.theirs])
    assert 0.3 < (1 + ours @ game.payoffs @ theirs) / 2 < 0.6  # A foe who adapts gains by it.
    solved = solve_preview(
        preview_game(lookahead, spec, dict.fromkeys(lineups, 0.1) | {lineups[7]: 0.9})
    )
    assert list(solved.ours) == [lineups[7]]
