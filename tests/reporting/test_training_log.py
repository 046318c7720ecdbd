"""The curves of a run that stops and resumes."""

from pathlib import Path

from vgc_rl.config import load_config
from vgc_rl.reporting.training_log import TrainingLog, read_curves


def test_a_resumption_within_a_second_loses_no_point(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = load_config()
    for iteration, host in ((1, "z"), (2, "y"), (3, "x")):  # Each sorts before the last.
        monkeypatch.setattr("socket.gethostname", lambda host=host: host)
        with TrainingLog(config, iteration, "run", Path("training.log")) as log:
            log.record(iteration, {"wins": iteration})
    assert read_curves(config.run_dir)["wins"] == [(1, 1), (2, 2), (3, 3)]
