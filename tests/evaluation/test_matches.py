"""Pairs of battles, and cross-play."""

import json
from pathlib import Path

from support import DATA, configure, vgc_rl

from vgc_rl.evaluation.matches import Pairing, paired_jobs, play_pairings

MY_TEAM = DATA / "pastes" / "clean.txt"


def test_with_teams_of_their_own_only_the_seats_swap(context):
    [mine] = context.teams.load(MY_TEAM)
    [job] = paired_jobs(
        context.config, Pairing("random", "random", context.teams.evaluation, [mine]), 20
    )
    for first, second in zip(job.matches[::2], job.matches[1::2], strict=True):
        assert (first.players, second.players) == (("A", "B"), ("B", "A"))
        assert first.spec.teams[0] == mine and second.spec.teams == first.spec.teams[::-1]
        assert first.spec.seed != second.spec.seed


def test_an_agent_against_itself_scores_a_half(context):
    configure(context, max_turns=100)
    teams = context.teams.evaluation
    [score] = play_pairings(
        context.config, context.dispatcher, [Pairing("random", "random", teams, teams, teams)], 60
    )
    low, high = score.as_json()["ci95"]
    assert score.battles == 60 and low < 0.5 < high


def test_rate_gives_a_table_ratings_and_a_picture(workspace):
    arguments = ["rate", "random", "fuzzy_heuristic", "-n", 12, "--set", "num_envs=1", "--json"]
    result = json.loads(vgc_rl(*arguments).stdout)
    assert list(result["ratings"]) == ["fuzzy_heuristic", "random"]
    assert result["ratings"]["random"] == {"rating": 1000, "ci95": [1000, 1000]}
    one, other = result["matches"]
    assert (one["wins"], one["battles"]) == (other["losses"], 12)
    assert Path(result["heat_map"]).read_bytes().startswith(b"\x89PNG")
