"""How fast `pretrained` decides, with search and without, on one core."""

import time
from collections.abc import Sequence

from vgc_rl.agents.inference import predict
from vgc_rl.agents.roster import Link
from vgc_rl.battle.copying import copy_state
from vgc_rl.bench.simulator import cpu_seconds
from vgc_rl.config import Config
from vgc_rl.errors import RunError
from vgc_rl.learning.hardware import torch_threads
from vgc_rl.rollout.arena import Arena, Game, Match
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.runtime.agent_names import find_agent, find_checkpoint, local_agent
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import BattleSpec

AGENT = "pretrained"


class Thinker:
    def __init__(self, config: Config, dex: Dex, showdown: Showdown) -> None:
        self._config, self._dex, self._showdown = config, dex, showdown
        self._searcher = find_agent(config, dex, f"search:{AGENT}", greedy=True)
        checkpoint = find_checkpoint(config, dex, AGENT)
        self._networks = checkpoint.network(dex).freeze(), checkpoint.network(dex)
        self._networks[1].as_plain_module()  # It now runs on torch's operations.

    def outcomes_per_cpu_second(self, battles: Sequence[BattleSpec], at_once: int) -> float:
        """Returns outcomes simulated per CPU-second (ours plus Showdown's) in search self-play."""
        matches, agents = _against_itself(battles), {AGENT: self._searcher}
        job = PlayJob(matches, agents, at_once, self._config.max_turns)
        start = time.process_time() + cpu_seconds(self._showdown)
        with torch_threads(1):
            played = job.run(self._showdown, Link()).outcomes
        seconds = time.process_time() + cpu_seconds(self._showdown) - start
        if errors := [each.error for each in played if each.error]:
            raise RunError(f"A battle with search failed:\n{errors[0]}")
        return sum(n.outcomes for each in played for side in each.searches for n in side) / seconds

    def decisions_per_second(self, battles: Sequence[BattleSpec]) -> tuple[float, float]:
        """Returns the rates of unbatched encoding and inference: (compiled loops, plain torch)."""
        decisions = []

        def keep(games: dict[int, Game]) -> None:
            seats = (seat for game in games.values() for seat in game.seats)
            asked = [s for s in seats if s.steps[-1].request and not s.choices.only_pair()]
            decisions.extend([(copy_state(seat.state), seat.choices) for seat in asked])

        config, dex, showdown = self._config, self._dex, self._showdown
        agents = {AGENT: local_agent(config, dex, showdown, AGENT, greedy=True)}
        arena = Arena(showdown, dex, agents, len(battles), config.max_turns, on_step=keep)
        rates = []
        with torch_threads(1):
            list(arena.play(_against_itself(battles)))
            for network in self._networks:
                encoder, start = network.architecture.encoder(dex), time.perf_counter()
                for decision in decisions:
                    predict(network, encoder.encode([decision]))
                rates.append(len(decisions) / (time.perf_counter() - start))
        return rates[0], rates[1]


def _against_itself(battles: Sequence[BattleSpec]) -> list[Match]:
    return [Match(spec, (AGENT, AGENT)) for spec in battles]
