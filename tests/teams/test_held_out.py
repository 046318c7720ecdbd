"""Teams that agents are judged on are not trained on."""

import random
from pathlib import Path

import pytest
from support import configure

from vgc_rl.errors import UserError
from vgc_rl.teams.realistic import roster_of
from vgc_rl.teams.sampling import draw_training_battle


def rosters(context, teams):
    return {roster_of(context.dex, team) for team in teams}


def rosters_trained_on(context):
    rng = random.Random(0)
    specs = [draw_training_battle(context.config, rng, context.teams) for _ in range(300)]
    return rosters(context, [team for spec in specs for team in spec.teams])


def saved(path, teams):
    path.write_text("\n".join(teams), "utf-8")
    return path


@pytest.mark.parametrize("key", ["eval_teams", "validation_teams"])
def test_they_leave_the_training_teams_in_any_order_of_members(
    context, teams, tmp_path, caplog, key
):
    reordered = ["]".join(team.split("]")[::-1]) for team in teams[:2]]
    own, judged = saved(tmp_path / "own.txt", teams[:6]), saved(tmp_path / "judged.txt", reordered)
    configure(context, teams=own, **{key: judged})
    assert rosters_trained_on(context) == rosters(context, teams[2:6])
    assert "2 of the 6 teams are left out of training" in caplog.text
    assert set(context.teams.held_out) == set(reordered)

    configure(context, **{key: own})
    with pytest.raises(UserError, match="No team is left to train on"):
        rosters_trained_on(context)


def test_by_default_the_bundled_teams_are_held_out(context, teams):
    configure(context, realistic_teams=None)
    assert not rosters_trained_on(context) & rosters(context, teams)
    assert set(context.teams.held_out) == set(context.teams.validation) == set(teams)


def test_with_few_teams_the_final_score_is_on_generated_ones(command, context):
    printed = command("run --minutes 0.01 --set clone_epochs=1")
    assert f"on {len(context.teams.held_out)} held-out teams (generated)" in printed
    assert not rosters(context, context.teams.held_out) & rosters_trained_on(context)


def test_evaluation_teams_that_cannot_be_read_stop_training(context):
    configure(context, eval_teams=Path("absent"))
    with pytest.raises(UserError, match="absent"):
        rosters_trained_on(context)
