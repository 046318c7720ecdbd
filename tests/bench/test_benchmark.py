"""`vgc-rl bench`, at a tiny size."""

import json

import pytest

from vgc_rl.bench import benchmark, summary
from vgc_rl.config import Config


def test_the_benchmark_gives_every_figure_and_leaves_no_file(workspace):
    config = Config(
        num_envs=1, rollouts_per_episode=4, width=16, clone_epochs=1, max_turns=4, search_outcomes=4
    )
    sizes = benchmark.Sizes(
        4, 2, 1, 4, 4, stock_seconds=1.5, concurrencies=(8,), iterations=1, search_battles=1
    )
    figures = json.loads(json.dumps(summary.summarise(benchmark.measure(config, 1, sizes))))
    for name in summary.UNITS:
        row = figures[name]
        assert row["ratio"] == pytest.approx(row["ours"] / row["baseline"]) and row["ours"] > 0
    assert all(figures["phases_ms"][phase] > 0 for phase in summary.PHASES)
    assert "learner decisions a second" in summary.as_text(figures)
    assert list(workspace.iterdir()) == []
