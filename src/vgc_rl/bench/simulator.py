"""Times the same seeded battles in our patched simulator and in the stock one."""

from collections.abc import Sequence

import psutil

from vgc_rl.errors import RunError
from vgc_rl.rollout.jobs import Outcome
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import Update, advance


def turns_per_cpu_second(
    ours: Showdown, stock: Showdown, battles: Sequence[Outcome], at_once: int
) -> tuple[float, float]:
    """Returns (our rate, the stock rate). They alternate, so speed drift affects both equally."""
    seconds = [0.0, 0.0]
    for start in range(0, len(battles), at_once):
        logs = []
        for i, showdown in enumerate((ours, stock)):
            before = cpu_seconds(showdown)
            logs.append(play_again(showdown, battles[start : start + at_once]))
            seconds[i] += cpu_seconds(showdown) - before
        if logs[0] != logs[1]:
            raise RunError("Our simulator's log differs from the stock one's; see `vgc-rl verify`.")
    turns = sum(battle.turns for battle in battles)
    return turns / seconds[0], turns / seconds[1]


def play_again(showdown: Showdown, battles: Sequence[Outcome]) -> list[Update]:
    """Replays each battle's recorded choices, and returns all of the simulator's updates."""
    log = advance(showdown, {i: battle.match.spec for i, battle in enumerate(battles)}, {})
    for step in range(max(len(battle.answers) for battle in battles)):
        choices = {i: b.answers[step] for i, b in enumerate(battles) if step < len(b.answers)}
        log += advance(showdown, {}, choices)
    return log + advance(showdown, {}, {}, drop=list(range(len(battles))))


def cpu_seconds(showdown: Showdown) -> float:
    times = psutil.Process(showdown.pid).cpu_times()
    return times.user + times.system
