"""Chooses the learner's opponents, other than itself."""

import logging
import random
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from vgc_rl.agents.roster import AgentSpec, NeuralSpec, own_teams
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.files import write_atomically
from vgc_rl.learning.pool import Pool
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime import workspace
from vgc_rl.runtime.agent_names import find_agent
from vgc_rl.runtime.checkpoints import require_format, require_trusted
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.library import TeamLibrary

TARGET = "target"
OPPONENT = "opponent"

Results = Mapping[str, Sequence[float]]
"""By rival, the learner's results: 1, 0.5 or 0."""

log = logging.getLogger(__name__)


class Rivals:
    """The pool and the config's `opponent`. An exploiter meets only its `target`."""

    def __init__(
        self, config: Config, teams: TeamLibrary, pool: Pool, target: AgentSpec | None = None
    ) -> None:
        dex = teams.dex
        self._config, self._pool, self._files = config, pool, read_pool(config, dex, pool)
        self.opponent = config.opponent and find_agent(config, dex, config.opponent, greedy=False)
        self.target = target
        named = {OPPONENT: self.opponent, TARGET: target}
        self.own_teams = {n: teams.for_agent(None, own_teams(a)) for n, a in named.items() if a}
        """The teams of `opponent` and `target`, where they are specialists."""

    def draw(self, rng: random.Random) -> dict[str, AgentSpec]:
        """Draws one rival, and returns {name: agent}. The dict is empty if the pool is."""
        if self.target:
            return {TARGET: self.target}
        if not self._pool.members:
            return {}
        name = self._pool.draw(np.random.default_rng(rng.getrandbits(64)))
        return {name: NeuralSpec(self._files[name], greedy=False)}

    def record(self, results: Results) -> None:
        for name in results:
            if name in self._pool.members:  # With `overlap`, it may since have left the pool.
                self._pool.record(name, results[name])

    def win_rates(self, results: Results) -> dict[str, float]:
        """Returns the win rates as metrics. Snapshots are left out, since they come and go."""
        labels = {name: f"{name}_sampled" for name in (TARGET, OPPONENT)}
        labels |= {name: name.removesuffix(".pt") for name in self._pool.clones}
        return {f"win_rate/{labels[n]}": fmean(results[n]) for n in results if n in labels}

    def wants_snapshot(self, iteration: int) -> bool:
        return iteration % self._config.snapshot_interval == 0 and not self.target

    def add_snapshot(self, snapshot: Checkpoint, iteration: int) -> None:
        data = snapshot.to_bytes()
        paths = (self._config.pool_dir / name for name in workspace.snapshot_names(iteration))
        # A killed run may have written an identical file in its lost iteration. Reuse that.
        path = next(path for path in paths if not path.exists() or path.read_bytes() == data)
        write_atomically(path, data)
        name, files = path.name, self._files | {path.name: data}
        self._pool.add_snapshot(name, self._config.pool_size)
        self._files = {member: files[member] for member in self._pool.members}


def read_pool(config: Config, dex: Dex, pool: Pool) -> dict[str, bytes]:
    """Returns each member's checkpoint. Adds new clones to `pool`, and removes unusable members."""
    files = {}
    pool.clones = sorted(path.name for path in config.pool_dir.glob(workspace.CLONE_PATTERN))
    for name in pool.members:
        try:
            member = Checkpoint.load(config.pool_dir / name)
            require_format(member, config)
            require_trusted(member, config)
            files[name] = Checkpoint.of(member.network(dex)).to_bytes()
        except UserError as error:
            log.warning("Leaving an agent out of the pool: %s", error)
            pool.remove(name)
    return files
