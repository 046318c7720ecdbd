"""Crashes and hangs of workers and their Showdown subprocesses, and battles that raise."""

import os
import sys
from pathlib import Path

import psutil
import pytest
from support import all_gone, matches, wait_until

from vgc_rl.agents.random_agent import RandomAgent
from vgc_rl.battle import tracker
from vgc_rl.checks.reproduce import reproduce
from vgc_rl.config import Config
from vgc_rl.errors import RunError
from vgc_rl.rollout.arena import Arena
from vgc_rl.rollout.jobs import PlayJob, outcome_of
from vgc_rl.rollout.workers import Workers
from vgc_rl.runtime.failures import TOLERATED, Failures, load_failure


def test_lost_processes_are_replaced_and_the_results_do_not_change(teams, caplog):
    job = PlayJob(matches(teams, ("random", "random"), 3), {"random": "random"}, 3, 100)
    others, seen = set(psutil.Process().children(recursive=True)), set()

    def play():
        [report] = workers.map([job])
        family = set(psutil.Process().children(recursive=True)) - others
        seen.update(family)
        [node] = [process for process in family if not process.children()]
        return [outcome.answers for outcome in report.outcomes], node

    with Workers(1, stall_seconds=8) as workers:
        expected, node = play()
        for injure in (psutil.Process.kill, lambda n: n.parent().kill(), psutil.Process.suspend):
            injure(node)
            answers, node = play()
            assert answers == expected
        assert (workers.restarts, workers.dropped_battles) == (3, 9)
    assert "stopped answering" in caplog.text
    wait_until(lambda: all_gone(seen))


def test_a_fault_that_keeps_coming_back_stops_with_its_cause(teams):
    job = PlayJob(matches(teams, ("a", "a"), 1), {"a": "no_such_agent"}, 1, 100)
    with Workers(1, 60) as workers, pytest.raises(RunError, match=r"(?s)4 times.*no_such_agent"):
        list(workers.map([job]))


class ReadInput:
    battles = 0

    def run(self, showdown, link):
        return os.path.samestat(os.fstat(0), Path(os.devnull).stat()) and sys.stdin.read()


def test_a_workers_jobs_do_not_come_on_its_standard_input():
    with Workers(1, 60) as workers:
        assert list(workers.map([ReadInput(), ReadInput()])) == ["", ""]


class Tracking(RandomAgent):
    def choose(self, seats):
        assert all(seat.state for seat in seats)
        return super().choose(seats)


def test_a_battle_that_raises_is_saved_and_reproduced(
    showdown, dex, teams, tmp_path, monkeypatch, caplog
):
    def break_on_weather(state, line):
        raise ZeroDivisionError("injected")

    arena = Arena(showdown, dex, {"tracking": Tracking()}, 12, 100)
    with monkeypatch.context() as patch:
        patch.setitem(tracker.dispatch._HANDLERS, "-weather", break_on_weather)
        outcomes = [outcome_of(game) for game in arena.play(matches(teams, ("tracking",) * 2, 12))]
        failed = [outcome for outcome in outcomes if outcome.error]
        assert 0 < len(failed) < 12
        assert all(outcome.ended for outcome in outcomes if not outcome.error)

        failures = Failures(tmp_path)
        failures.review(outcomes)
        assert "(ZeroDivisionError: injected)" in caplog.text
        assert failures.count == len(list(tmp_path.glob("failed_battles/*.json"))) == len(failed)
        with pytest.raises(ZeroDivisionError, match="injected"):
            reproduce(load_failure(failures.path_for(failed[0])), Config())
    assert reproduce(load_failure(failures.path_for(failed[0])), Config()) > 0

    with pytest.raises(RunError, match="injected"):
        failures.review(failed[:1] * TOLERATED)
