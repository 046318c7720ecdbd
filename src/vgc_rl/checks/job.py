"""Plays battles with every check switched on."""

import functools
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vgc_rl.agents.random_agent import RandomAgent
from vgc_rl.agents.roster import HEURISTICS, Link, build_agent
from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.checks.differential import differences, is_deceived
from vgc_rl.checks.legality import legality_faults
from vgc_rl.checks.turn_accuracy import Accuracy, turn_accuracy
from vgc_rl.encoder.observations import Encoder
from vgc_rl.rollout.arena import Arena, Game, Match
from vgc_rl.rollout.jobs import Outcome, outcome_of
from vgc_rl.showdown.dex import Dex, load_dex
from vgc_rl.showdown.package import Package
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import advance
from vgc_rl.stopwatch import Stopwatch

OTHER_DICE = 7
ENCODING_PLAYER = "random, through the encoder"
PLAYERS = {
    "random": 12,
    ENCODING_PLAYER: 2,
    "fuzzy_heuristic": 3,
    "simple_heuristic_mega": 2,
    "max_base_power": 1,
}
"""Each player's sampling weight. Random play reaches edge cases; the others must not raise."""


@dataclass
class Findings:
    counts: Counter[str] = field(default_factory=Counter)
    failures: list[Outcome] = field(default_factory=list)
    accuracy: Accuracy = field(default_factory=Accuracy)

    def add(self, other: "Findings") -> None:
        self.counts += other.counts
        self.failures += other.failures
        self.accuracy.add(other.accuracy)


class EncodingAgent(RandomAgent):
    def __init__(self, dex: Dex) -> None:
        self._encoder = Encoder(dex)

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        for name, array in self._encoder.encode((s.state, s.choices) for s in seats).items():
            if not np.isfinite(array).all():
                raise FloatingPointError(f"the observation's {name} is not finite")
        return super().choose(seats)


@dataclass(frozen=True)
class CheckJob:
    matches: list[Match]
    max_turns: int
    probe_every: int
    """In one battle out of this many, every possible choice is probed for legality, and the early
    turns are replayed with other seeds."""
    compare_every: int
    """One battle out of this many is played again in stock Showdown; 0 for none."""

    @property
    def battles(self) -> int:
        return len(self.matches)

    def run(self, showdown: Showdown, link: Link) -> Findings:
        dex, findings = load_dex(showdown, self.matches[0].spec.format), Findings()
        names = {name for match in self.matches for name in match.players}
        agents = {name: build_agent(name, dex, Stopwatch()) for name in names & set(HEURISTICS)}
        agents[ENCODING_PLAYER] = EncodingAgent(dex)

        def inspect(games: dict[int, Game]) -> None:
            link.heartbeat()
            truths = showdown.call("trueStates", ids=list(games))
            for (battle_id, game), truth in zip(games.items(), truths, strict=True):
                probe = game.number % self.probe_every == 0
                try:
                    faults = faults_in(showdown, battle_id, game, truth, probe, findings.counts)
                    game.error = "\n".join(faults)
                except Exception:
                    game.error = traceback.format_exc()

        games = list(
            Arena(showdown, dex, agents, 64, self.max_turns, on_step=inspect).play(self.matches)
        )
        sound = [game for game in games if not game.error]
        if self.compare_every:
            twins = [game for game in sound if game.number % self.compare_every == 0]
            compare_with_stock(dex, twins, link.heartbeat)
            findings.counts["battles_compared_with_stock"] = len(twins)
        for game in sound:
            dice = OTHER_DICE if game.number % self.probe_every == 0 else 0
            try:
                accuracy = turn_accuracy(showdown, game.match.spec, game.seats, game.answers, dice)
                findings.accuracy.add(accuracy)
            except Exception:
                game.error = traceback.format_exc()
            link.heartbeat()
        findings.counts["battles"] = len(games)
        findings.counts["battles_cut"] = sum(not game.ended for game in sound)
        findings.failures = [outcome_of(game) for game in games if game.error]
        return findings


def faults_in(
    showdown: Showdown,
    battle_id: int,
    game: Game,
    truth: dict[str, Any],
    probe: bool,
    counts: Counter[str],
) -> list[str]:
    """Returns the tracking faults of the seats with a request. `probe` also checks legality."""
    faults = []
    for side, seat in enumerate(game.seats):
        if seat.steps[-1].request is None:
            continue
        found = list(differences(seat, truth))
        counts["decisions"] += 1
        counts["decisions_facing_illusion"] += is_deceived(seat, truth)
        if game.turn and probe:
            found += legality_faults(seat, showdown.call("probeChoices", id=battle_id, side=side))
            counts["decisions_probed"] += 1
        faults += [f"{seat.role}, turn {game.turn}: {fault}" for fault in found]
    return faults


@functools.cache
def _stock_showdown(package: Package) -> Showdown:
    """Returns an unpatched Showdown, cached for the process since warming up takes seconds."""
    return Showdown(stock=True, package=package)


def compare_with_stock(dex: Dex, games: list[Game], heartbeat: Callable[[], None]) -> None:
    """Send the same choices to the unpatched simulator; a game that differs gets an error."""
    showdown = _stock_showdown(dex.package)
    live = dict(enumerate(games))
    seats = {i: [Seat(dex, side, 0) for side in (0, 1)] for i in live}
    updates, step = advance(showdown, {i: game.match.spec for i, game in live.items()}, {}), 0
    while updates:
        for update in updates:
            for seat, view in zip(seats[update["id"]], update.get("views", ()), strict=False):
                seat.receive(view["lines"], view["request"])
            if update.get("ended", True) or step == len(live[update["id"]].answers):
                del live[update["id"]]
        finished = [update["id"] for update in updates if update["id"] not in live]
        updates = advance(showdown, {}, {i: g.answers[step] for i, g in live.items()}, finished)
        step += 1
        heartbeat()
    for i, game in enumerate(games):
        for ours, stock in zip(game.seats, seats[i], strict=True):
            if [(s.lines, s.request) for s in ours.steps] != [
                (s.lines, s.request) for s in stock.steps
            ]:
                game.error = f"{ours.role}'s log differs from stock Showdown's."
