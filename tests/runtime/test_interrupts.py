"""Ctrl-C stops a run wherever it lands."""

import signal
import threading

import pytest
from support import configure

from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime import interrupts
from vgc_rl.training import train_loop
from vgc_rl.training.learner import Learner


class InterruptedFinalizer:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)


@pytest.fixture
def stopping_on_signals(monkeypatch):
    monkeypatch.setattr(interrupts, "_stop_asked", threading.Event())
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    interrupts.stop_on_signals()
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_one_that_lands_in_a_finalizer_is_not_lost(context, stopping_on_signals, monkeypatch):
    update = Learner.update

    def interrupted(*arguments):
        InterruptedFinalizer()
        return update(*arguments)

    monkeypatch.setattr(Learner, "update", interrupted)
    configure(context, num_episodes=5)
    with pytest.raises(KeyboardInterrupt):
        train_loop.train(context)
    assert Checkpoint.load(context.config.checkpoint_path).training["progress"]["episode"] == 3
