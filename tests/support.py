"""Scripted battles on the real simulator, and the command line as a user runs it."""

import contextlib
import html.parser
import itertools
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.checks.differential import differences
from vgc_rl.checks.turn_accuracy import turn_accuracy
from vgc_rl.config.file import GivenSettings
from vgc_rl.rollout.arena import Match
from vgc_rl.runtime.workspace import named_run
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.simulator import BattleSpec, advance

REG_MB = "gen9championsvgc2026regmb"
REG_I = "gen9vgc2025regi"
FIXED_SEED = 7
ROOT = Path(__file__).parent.parent
DATA = Path(__file__).parent / "data"
VGC_RL = [sys.executable, "-m", "vgc_rl"]
HOSTILE = "</script><script>document.body.remove()</script><!--"

_FILLERS = ["Pikachu", "Snorlax", "Umbreon", "Vaporeon", "Jolteon", "Flareon"]
_ids = itertools.count(10**9)


def mon(species, moves="splash", ability="honeygather", item="", nature="Serious", evs="", tera=""):
    """A packed set. The simulator does not validate, so a scene may use any moves it needs."""
    extras = f",,,,,{tera}" if tera else ""
    return (
        f"{species.split('-')[0]}|{species}|{item}|{ability}|{moves}|{nature}|{evs}|M|||50|{extras}"
    )


def team(*members):
    fillers = [mon(name) for name in _FILLERS if not any(name in member for member in members)]
    return "]".join([*members, *fillers][:6])


class Duel:
    """One battle, played choice by choice. Each step is checked against the true state."""

    def __init__(
        self, showdown, ours, theirs, format=REG_MB, open_sheets=True, order="1234", seed=1
    ):
        self.showdown, self.id, self.dex = showdown, next(_ids), load_dex(showdown, format)
        self.seats = [Seat(self.dex, side, 0) for side in (0, 1)]
        self.spec = BattleSpec(format, (team(*ours), team(*theirs)), seed, open_sheets)
        self.answers = []
        self._deliver(advance(showdown, {self.id: self.spec}, {}))
        if order:
            self.play("team 1234", f"team {order}")

    def play(self, ours="move 1, move 1", theirs="move 1, move 1"):
        """Each choice must be one that is on offer."""
        answers = [
            choice and seat.answer(JointAction(*seat.choices.find(choice)))
            for seat, choice in zip(self.seats, (ours, theirs), strict=True)
        ]
        self.answers.append(answers)
        self._deliver(advance(self.showdown, {}, {self.id: answers}))

    def _deliver(self, updates):
        [update] = updates
        assert "error" not in update, update["error"]
        for seat, view in zip(self.seats, update["views"], strict=True):
            assert not any("[Invalid choice]" in line for line in view["lines"]), view["lines"]
            seat.receive(view["lines"], view["request"])
        if not update["ended"]:
            for seat in self.seats:
                if seat.steps[-1].request:
                    assert list(differences(seat, self.truth())) == []

    def truth(self):
        return self.showdown.call("trueStates", ids=[self.id])[0]

    def said(self, start):
        """Whether a line since the last choice begins so."""
        return any(line.startswith(start) for line in self.seats[0].steps[-1].lines)

    def accuracy(self, other_dice=0):
        return turn_accuracy(self.showdown, self.spec, self.seats, self.answers, other_dice)

    def offered(self, slot):
        return [option.text for option in self.seats[0].choices.slots[slot]]

    @property
    def state(self):
        return self.seats[0].state

    @property
    def ours(self):
        return self.state.mine.team

    @property
    def theirs(self):
        return self.state.foe.team


def matches(teams, players, count, format=REG_MB):
    pairs = [(teams[i % len(teams)], teams[(3 * i + 1) % len(teams)]) for i in range(count)]
    return [Match(BattleSpec(format, pair, i, i % 3 != 2), players) for i, pair in enumerate(pairs)]


def vgc_rl(*arguments, status=0, **options):
    result = subprocess.run(
        [*VGC_RL, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=200,
        **options,
    )
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result


def switch(context, config):
    """In place, where the product would go on with the copy."""
    vars(context).update(vars(context.for_run(config)))


def configure(context, **changes):
    switch(context, context.config.model_copy(update=changes))


def fork_into(context, start=None, target=None, name=None, fresh=False):
    """In place, as `train --from`, `--exploit` and `--name` would."""
    from vgc_rl.training.forked_runs import ForkedRun, open_forked_run

    given, fork = GivenSettings.of(context.config), ForkedRun(start, target, name)
    for key in ("width", "attention_layers"):
        given.flags.pop(key, None)  # The tests' small networks come from a file, not a flag.
    config = named_run(context.config, fork.run_name(context.config))
    switch(context, open_forked_run(config, given, context.dex, fork, fresh))


def curves(run_dir):
    from vgc_rl.reporting.training_log import read_curves  # It imports torch, which is slow.

    return read_curves(Path(run_dir))


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


@contextlib.contextmanager
def leaving_no_process():
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before


def all_gone(processes):
    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(alive, processes))


class Page(html.parser.HTMLParser):
    """What a reader sees, and every script element's attributes."""

    def __init__(self, source):
        super().__init__()
        self.text, self.scripts = "", []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.scripts += [dict(attributes)] if tag == "script" else []

    def handle_data(self, data):
        self.text += "" if self.cdata_elem in ("script", "style") else data


def as_written(path):
    return Page(path.read_text(encoding="utf-8"))


def released_observations():
    """The decisions in `data/v1`'s shard, as the release of checkpoint version 3 encoded them. They
    pin a stored network's outputs, whatever is corrected in the encoder."""
    return dict(np.load(DATA / "v3" / "observations.npz"))
