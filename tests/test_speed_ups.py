"""Each shortcut gives what the plain way gives. How much it saves is for `vgc-rl bench`."""

import copy
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from support import REG_I, REG_MB, matches

from vgc_rl.agents.seat import RandomAgent
from vgc_rl.battle.matchups import Matchups
from vgc_rl.bench import benchmark, summary
from vgc_rl.config import Config
from vgc_rl.cores import usable_cores
from vgc_rl.learning.descent import Descent
from vgc_rl.learning.hardware import Hardware
from vgc_rl.policy.encoder import Encoder
from vgc_rl.policy.estimates import Estimates
from vgc_rl.rollout.arena import Arena
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.teams import generate_teams


class Comparer(RandomAgent):
    def __init__(self, dex):
        self.encoder, self.compared = Encoder(dex), 0

    def choose(self, seats):
        batch = [Matchups(seat.state) for seat in seats]
        estimates = Estimates(batch)
        estimates.finish()
        for matchups in batch:
            for ours in matchups.my_active:
                for foe in matchups.foes:
                    for user, target in ((ours, foe), (foe, ours)):
                        one, other = (np.array([estimates.places[f]]) for f in (user, target))
                        dealt, ko, attack = matchups.threat(user, target)
                        expected = [dealt, ko, attack.priority if attack else 0]
                        assert estimates.threats(one, other)[:, 0] == pytest.approx(expected)
                        first = matchups.outspeeds(user, target)
                        assert estimates.outspeeds(one, other)[0] == pytest.approx(first)
                        self.compared += 1
        together = self.encoder.encode((seat.state, seat.choices) for seat in seats)
        alone = self.encoder.encode([(seats[-1].state, seats[-1].choices)])
        assert all(np.array_equal(together[name][-1], alone[name][0]) for name in alone)
        return super().choose(seats)


@pytest.mark.parametrize("format", [REG_MB, REG_I])
def test_arrays_give_the_estimates_of_one_decision_at_a_time(showdown, format):
    dex, teams = load_dex(showdown, format), generate_teams(showdown, format, 16, seed=5)
    comparer = Comparer(dex)
    games = Arena(showdown, dex, {"a": comparer}, 8, 12).play(matches(teams, ("a", "a"), 8, format))
    assert [game.error for game in games if game.error] == []
    assert comparer.compared > 1000


def test_a_batch_shared_among_threads_takes_the_same_step():
    torch.manual_seed(0)
    start, batch = torch.nn.Linear(3, 1), {"x": torch.randn(151, 3)}
    results = []
    for threads in (1, 3):
        model, hardware = copy.deepcopy(start), Hardware(torch.device("cpu"), threads)
        with Descent(model, torch.optim.SGD(model.parameters(), 0.1), hardware) as descent:
            terms = descent.look(lambda b, m=model: {"loss": m(b["x"]).square().mean()}, batch)
            results.append([terms["loss"], descent.step(100), *model.weight[0].tolist()])
    assert results[0] == pytest.approx(results[1], abs=1e-6)
    assert results[0][2:] != start.weight[0].tolist()


PLAY_POKE_ENV = """
import json, sys
from support import REG_MB, matches
from vgc_rl.agents import poke_env_caches
from vgc_rl.agents.roster import Link
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.showdown.process import Showdown
if sys.argv[1] == "stock":
    poke_env_caches.install = lambda: None
names = ("simple_heuristic_mega", "max_base_power")
with Showdown() as showdown:
    job = PlayJob(matches(json.load(sys.stdin), names, 24), {n: n for n in names}, 24, 30)
    print([(o.error, o.answers) for o in job.run(showdown, Link()).outcomes])
"""


def test_poke_env_plays_the_same_with_its_caches(teams):
    stock, cached = (
        subprocess.check_output(
            [sys.executable, "-c", PLAY_POKE_ENV, mode],
            input=json.dumps(teams).encode(),
            cwd=Path(__file__).parent,
        )
        for mode in ("stock", "cached")
    )
    assert stock == cached and b"move 1" in stock and b"Traceback" not in stock


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        ({"cpu.max": "max 100000"}, None),
        ({"cpu.max": "50000 100000"}, 1),
        ({"job/cpu.max": "100000 100000", "job/step/cpu.max": "max 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch, files, limit):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": "0::/job/step"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert usable_cores(tmp_path) == (limit or 8)


def test_the_benchmark_gives_every_figure_and_leaves_no_file(workspace):
    config = Config(num_envs=1, rollouts_per_episode=4, width=16, clone_epochs=1)
    sizes = benchmark.Sizes(4, 2, 1, 4, 4, stock_seconds=1.5, concurrencies=(8,), iterations=1)
    figures = json.loads(json.dumps(summary.summarise(benchmark.measure(config, 1, sizes))))
    for name in ("simulator", "heuristic", "training"):
        row = figures[name]
        assert row["ratio"] == pytest.approx(row["ours"] / row["baseline"]) and row["ours"] > 0
    assert all(figures["phases_ms"][phase] > 0 for phase in summary.PHASES)
    assert "learner decisions a second" in summary.as_text(figures)
    assert list(workspace.iterdir()) == []
