"""Runs that start from an agent, or train against one."""

from pathlib import Path

import pytest
import torch
from support import DATA, configure, curves, fork_into, switch

from vgc_rl.errors import UserError
from vgc_rl.learning.hardware import CPU
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime.agent_names import find_checkpoint
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.training import forked_runs, self_play, train_loop
from vgc_rl.training.forked_runs import ForkedRun
from vgc_rl.training.rivals import Rivals
from vgc_rl.training.run_state import resume_or_start

MY_TEAM = DATA / "pastes" / "clean.txt"


def same(one, other):
    return all(torch.equal(one.weights[name], other.weights[name]) for name in one.weights)


def files_of_main_run():
    paths = [*Path("checkpoints").glob("*.pt"), *Path("checkpoints/pool").glob("*.pt")]
    return {path: path.read_bytes() for path in paths}


def test_a_specialist_holds_its_team_in_a_run_of_its_own(context):
    before, main = files_of_main_run(), context.config
    configure(context, my_team=MY_TEAM, num_episodes=2, self_play_prob=0)
    fork_into(context, "latest")
    state = resume_or_start(context.config, context.dex, CPU.device)
    start = Checkpoint.of(state.network)
    assert state.progress.iteration == 0
    rivals = Rivals(context.config, context.teams, state.pool)
    assert state.pool.members == ["seed_start.pt"]
    collector = self_play.Collector(context.config, context.dispatcher, context.teams, rivals)
    for outcome in collector.collect(start, state.progress).outcomes:
        match = outcome.match
        assert [match.spec.teams[match.players.index("learner")]] == context.teams.mine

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
    for iterations, flag in ((1, "latest"), (2, None)):
        switch(context, main.model_copy(update={"num_episodes": iterations, "eval_battles": 2}))
        fork_into(context, target=flag, name="x")
        train_loop.train(context)
        main.checkpoint_path.unlink(missing_ok=True)
    assert {frozenset(players) for players in met} == {frozenset(["learner", "target"])}
    assert same(target, Checkpoint.load(Path("checkpoints/x/pool/target.pt")))
    assert [step for step, _ in curves("runs/x")["win_rate/target_sampled"]] == [1, 2]
    assert ["against latest" in line for line in forked_runs.exploit_report(context)] == [True] * 2

    switch(context, main)
    with pytest.raises(UserError, match="began with --exploit latest"):
        fork_into(context, target="random", name="x")


def test_a_flag_for_another_shape_is_refused_and_a_line_of_the_file_is_mentioned(command, caplog):
    Path("short.txt").write_text("num_episodes=1\nrollouts_per_episode=2\neval_battles=0", "utf-8")
    for flag in ("width=96", "network=large", "value_layers=4,4"):
        with pytest.raises(UserError, match=f"--set {flag}: the agent has"):
            command(f"train --from pretrained --config short.txt --set {flag}")
    assert not Path("checkpoints/from-pretrained").exists()
    command("train --from pretrained --set num_episodes=1")
    assert ".ppoconfig, line 2 does not apply to this run: the agent has width=128" in caplog.text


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
        fork_into(context, fork.start, fork.target, fork.name)
    assert set(Path().rglob("*")) == before
