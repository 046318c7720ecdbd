"""Paired look-ahead: it tells choices apart, and leaves the true battle alone."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from support import DATA, REG_I, REG_MB, Duel, matches, mon

from vgc_rl.agents.roster import Link, NeuralSpec
from vgc_rl.policy.architecture import RELATIONAL, Architecture
from vgc_rl.policy.checkpoint import Checkpoint, build_network
from vgc_rl.rollout.alternatives import distinct_draws
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.lookahead import Question, try_alternatives
from vgc_rl.showdown.simulator import prng_seed
from vgc_rl.teams.files import load_teams


def job_for(dex, teams, battles, **options):
    torch.manual_seed(0)
    network = build_network(dex, Architecture(16, 1, RELATIONAL))
    agents = {"learner": NeuralSpec(Checkpoint.of(network).to_bytes(), greedy=True)}
    pairs = matches(teams, ("learner", "learner"), battles, dex.format)
    return PlayJob(pairs, agents, 8, 12, subject="learner", **options)


@pytest.mark.parametrize(("format_id", "prefix"), [(REG_MB, "regmb"), (REG_I, "regi")])
def test_looking_ahead_changes_no_line_of_the_battle(showdown, format_id, prefix):
    paths = sorted((DATA / "teams").glob(f"{prefix}-*"))
    teams = [team.packed for path in paths for team in load_teams(showdown, format_id, path)]
    plain = job_for(load_dex(showdown, format_id), teams, 10, keep="replays")
    looking = replace(plain, lookahead_prob=1, lookahead_actions=4)
    one, other = (job.run(showdown, Link()).outcomes for job in (plain, looking))
    assert [outcome.error for outcome in other] == [""] * 10
    assert [outcome.replay for outcome in one] == [outcome.replay for outcome in other]


def test_alternatives_are_distinct_legal_actions(showdown, dex, teams):
    job = job_for(dex, teams, 2, keep="trajectories", lookahead_prob=1, lookahead_actions=3)
    for outcome in job.run(showdown, Link()).outcomes:
        for trajectory in outcome.trajectories:
            legal = trajectory.observations["legal"].reshape(-1, 900)
            assert (trajectory.alternatives >= 0).mean() > 0.5
            assert trajectory.alternative_values.std() > 0
            for allowed, row in zip(legal, trajectory.alternatives, strict=True):
                tried = row[row >= 0]
                assert allowed[tried].all() and len(set(tried)) == len(tried)


def test_the_foe_rolls_the_same_dice_whatever_we_choose(showdown):
    ours = [mon("Garchomp", "rockslide,splash"), mon("Snorlax")]
    duel = Duel(showdown, ours, [mon("Torkoal", "fireblast", "innerfocus"), mon("Umbreon")])
    questions = [
        Question(
            id=duel.id,
            viewer=0,
            ours=["move 1, move 1", "move 2, move 1"],
            theirs="move 1 2, move 1",
            seed=prng_seed(seed),
        )
        for seed in range(12)
    ]
    blows = [
        [tuple(line for line in result["lines"] if "p1b" in line) for result in results]
        for results in try_alternatives(showdown, questions)
    ]
    assert all(one == other for one, other in blows) and len({one for one, _ in blows}) > 3


def test_draws_skip_repeats_twins_and_illegal_actions():
    log_probs = np.array([-1e9, -1, -1, -2, -1e9], np.float32)
    assert distinct_draws(log_probs, [0, 0.1, 0.5, 1 - 1e-12]) == [1, 3]
