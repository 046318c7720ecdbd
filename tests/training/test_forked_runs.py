"""The choice of `best`, and forked runs."""

from pathlib import Path

import pytest
import torch
from support import DATA, configure, curves, switch

from vgc_rl.errors import UserError
from vgc_rl.evaluation.score import Score
from vgc_rl.learning.hardware import CPU
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime.agent_names import find_checkpoint
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.training import evaluator, forked_runs, self_play, train_loop
from vgc_rl.training.forked_runs import ForkedRun, open_forked_run
from vgc_rl.training.rivals import Rivals
from vgc_rl.training.run_state import resume_or_start

MY_TEAM = DATA / "pastes" / "clean.txt"


def same(one, other):
    return all(torch.equal(one.weights[name], other.weights[name]) for name in one.weights)


def files_of_main_run():
    paths = [*Path("checkpoints").glob("*.pt"), *Path("checkpoints/pool").glob("*.pt")]
    return {path: path.read_bytes() for path in paths}


def test_best_stays_until_a_better_one_comes_and_outlives_a_stop(context, monkeypatch):
    wins = iter([70, 40, 90])

    def results(config, dispatcher, pairings, battles, purpose):
        won = next(wins)
        return [Score(won, 100 - won) for _ in pairings]

    monkeypatch.setattr(evaluator, "play_pairings", results)
    learners = []
    for iteration, best in ((3, 0), (4, 0), (5, 2)):
        configure(context, num_episodes=iteration)
        train_loop.train(context)
        learners.append(find_checkpoint(context.config, context.dex, "latest"))
        assert [
            same(find_checkpoint(context.config, context.dex, "best"), each) for each in learners
        ].index(True) == best
    logged = curves(context.config.run_dir)
    assert logged["rating/best_episode"] == [(3, 3), (4, 3), (5, 5)]
    assert logged["rating/latest"][0][1] == pytest.approx(1147, abs=2)


def test_a_specialist_holds_its_team_in_a_run_of_its_own(context):
    before, main = files_of_main_run(), context.config
    configure(context, my_team=MY_TEAM, num_episodes=2, width=64, self_play_prob=0)
    switch(
        context,
        open_forked_run(context.config, context.dex, ForkedRun("latest", None, None), fresh=False),
    )
    state = resume_or_start(context.config, context.dex, CPU.device)
    start = Checkpoint.of(state.network)
    assert state.progress.iteration == 0
    rivals = Rivals(context.config, context.dex, state.pool)
    assert state.pool.members == ["seed_start.pt"]
    collector = self_play.Collector(context.config, context.dispatcher, context.teams, rivals)
    for outcome in collector.collect(start, state.progress).outcomes:
        match = outcome.match
        assert [match.spec.teams[match.players.index("learner")]] == context.teams.mine

    train_loop.train(context)
    configure(context, my_team=None, num_episodes=3)
    with pytest.raises(UserError, match=r"is a specialist.*my_team=.*clean\.txt"):
        train_loop.train(context)
    switch(context, main)
    assert same(start, find_checkpoint(context.config, context.dex, "latest"))
    assert not same(
        start, find_checkpoint(context.config, context.dex, "specialist-clean-from-latest/latest")
    )
    assert files_of_main_run() == before and not Path("training.log").exists()


def test_an_exploiter_meets_only_a_frozen_copy_of_its_target(context, monkeypatch):
    main, target, met = (
        context.config,
        find_checkpoint(context.config, context.dex, "latest"),
        set(),
    )
    start = Dispatcher.start

    def watching(self, job):
        met.update(match.players for match in job.matches if job.subject)
        return start(self, job)

    monkeypatch.setattr(Dispatcher, "start", watching)
    monkeypatch.setattr(forked_runs, "REPORT_BATTLES_PER_EVAL_BATTLE", 1)
    for iterations, fork in ((1, ForkedRun(None, "latest", "x")), (2, ForkedRun(None, None, "x"))):
        switch(context, main.model_copy(update={"num_episodes": iterations, "eval_battles": 2}))
        switch(context, open_forked_run(context.config, context.dex, fork, fresh=False))
        train_loop.train(context)
        main.checkpoint_path.unlink(missing_ok=True)
    assert {frozenset(players) for players in met} == {frozenset(["learner", "target"])}
    assert same(target, Checkpoint.load(Path("checkpoints/x/pool/target.pt")))
    assert [step for step, _ in curves("runs/x")["win_rate/target_sampled"]] == [1, 2]
    assert ["against latest" in line for line in forked_runs.exploit_report(context)] == [True] * 2

    switch(context, main)
    with pytest.raises(UserError, match="began with --exploit latest"):
        switch(
            context,
            open_forked_run(
                context.config, context.dex, ForkedRun(None, "random", "x"), fresh=False
            ),
        )


@pytest.mark.parametrize(
    ("fork", "message"),
    [
        (ForkedRun("random", None, None), "no weights to start from"),
        (ForkedRun("max_base_power", None, None), "needs its clone"),
        (ForkedRun("best", None, None), "does not exist yet"),
        (ForkedRun("latest", None, "../up"), "cannot name a run"),
        (ForkedRun("latest", None, "pool"), "cannot name a run"),
    ],
)
def test_a_run_that_cannot_begin_says_why(context, fork, message):
    before = set(Path().rglob("*"))
    with pytest.raises(UserError, match=message):
        switch(context, open_forked_run(context.config, context.dex, fork, fresh=False))
    assert set(Path().rglob("*")) == before
