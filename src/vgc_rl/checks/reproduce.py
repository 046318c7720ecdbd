"""Plays a failed battle again in this process, so that its fault shows with a full traceback."""

from pathlib import Path

from vgc_rl.agents.roster import HEURISTICS, build_agent
from vgc_rl.agents.seat import Seat
from vgc_rl.encoder.observations import Encoder
from vgc_rl.errors import RunError
from vgc_rl.runtime.failures import load_failure
from vgc_rl.showdown.dex import load_vgc_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import advance
from vgc_rl.stopwatch import Stopwatch


def reproduce(path: Path) -> int:
    """Send the recorded choices; return how many were sent if the fault does not come back."""
    match, answers = load_failure(path)
    with Showdown() as showdown:
        dex = load_vgc_dex(showdown, match.spec.format)
        encoder, seats = Encoder(dex), [Seat(dex, side, match.spec.seed) for side in (0, 1)]
        agents = {n: build_agent(n, dex, Stopwatch()) for n in match.players if n in HEURISTICS}
        [update] = advance(showdown, {0: match.spec}, {})
        for sent in range(len(answers) + 1):
            if "error" in update:
                raise RunError(f"Showdown threw:\n{update['error']}")
            for seat, view, name in zip(seats, update["views"], match.players, strict=True):
                seat.receive(view["lines"], view["request"])
                if refusals := [line for line in view["lines"] if "[Invalid choice]" in line]:
                    raise RunError(f"Showdown refused {seat.role}'s choice: {refusals[0]}")
                if view["request"] and not seat.choices.only_pair():
                    encoder.encode([(seat.state, seat.choices)])
                    if name in agents:
                        agents[name].choose([seat])
            if update["ended"] or sent == len(answers):
                break
            [update] = advance(showdown, {}, {0: answers[sent]})
    return sent
