"""The teachers to record: each one's agent, its name on disk, and its usable shards."""

import hashlib
import logging
from dataclasses import dataclass, replace
from typing import Self

from vgc_rl.agents.roster import HEURISTICS, TEACHERS, AgentSpec, NeuralSpec, SearchSpec
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.replays.shards import HUMAN, SUFFIX, Provenance, Shard, read_header
from vgc_rl.runtime.agent_names import find_agent, slug_of
from vgc_rl.runtime.workspace import FORK_START
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.library import TeamLibrary

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Teacher:
    name: str
    """The name used for its replay folder and its clone."""
    agent: AgentSpec

    @classmethod
    def named(cls, config: Config, dex: Dex, name: str) -> Self:
        """A neural teacher samples its choices, so that its clone sees more varied positions."""
        agent = find_agent(config, dex, name, greedy=False)
        if isinstance(agent, NeuralSpec):
            agent = replace(agent, teaches=True)
        on_disk = slug_of(name).lower()
        is_taken = name not in HEURISTICS and on_disk in (*HEURISTICS, HUMAN, FORK_START, "")
        return cls(f"agent-{on_disk}" if is_taken else on_disk, agent)

    @property
    def is_neural(self) -> bool:
        return not isinstance(self.agent, str)

    def provenance(self, config: Config, teams: TeamLibrary) -> Provenance:
        """Returns its shards' provenance. New weights under the same name, as when `latest` trains
        further, count as a new version."""
        version, agent = TEACHERS.get(self.name, 1), _fingerprint(self.agent)
        if recorded := self.name not in TEACHERS and usable_shards(config, self.name):
            last = recorded[-1].provenance
            version = last.teacher_version + (last.agent != agent)
        return Provenance(
            config.base_format,
            self.name,
            version,
            teams.training_fingerprint,
            config.open_team_sheets,
            teams.dex.package.version,
            agent,
        )


def _fingerprint(agent: AgentSpec) -> str:
    """Hashes the agent's network only, since a search's labels are useful whatever its budget."""
    network = agent.network if isinstance(agent, SearchSpec) else agent
    if not isinstance(network, NeuralSpec):
        return ""
    return hashlib.sha256(network.checkpoint).hexdigest()[:16]


def recorded_teachers(config: Config) -> dict[str, list[Shard]]:
    """Returns the usable shards of each teacher that has any. Human games count as one teacher."""
    folders = sorted({path.parent.name for path in config.replay_dir.glob(f"*/*{SUFFIX}")})
    return {name: shards for name in folders if (shards := usable_shards(config, name))}


def usable_shards(config: Config, teacher: str) -> list[Shard]:
    """The shards in this format by the newest recorded version of `teacher`, on any teams."""
    shards = []
    for path in sorted((config.replay_dir / teacher).glob(f"*{SUFFIX}")):
        try:
            shards.append(read_header(path.absolute()))
        except UserError as error:
            log.warning("Skipping a shard: %s", error)
    shards = [
        shard
        for shard in shards
        if (shard.provenance.format, shard.provenance.teacher) == (config.base_format, teacher)
    ]
    newest = max((shard.provenance.teacher_version for shard in shards), default=0)
    if old := sum(shard.battles for shard in shards if shard.provenance.teacher_version < newest):
        log.info("Leaving out %d battles of an earlier %s, which played differently.", old, teacher)
    return [shard for shard in shards if shard.provenance.teacher_version == newest]
