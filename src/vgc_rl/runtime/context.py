"""A command's shared resources. Only the entry point holds the context; callees get its parts."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from vgc_rl.agents.roster import SearchSpec, build_agent, own_teams
from vgc_rl.agents.seat import Chooser
from vgc_rl.config import Config
from vgc_rl.rollout.workers import Workers
from vgc_rl.runtime.agent_names import find_agent, find_player
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.runtime.own_showdown import open_showdown
from vgc_rl.showdown.dex import Dex, load_vgc_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.stopwatch import Stopwatch
from vgc_rl.teams.library import TeamLibrary

LEAST_TO_SHARE = 500
"""The fewest outcomes for which a search uses workers. Below it, the overhead cancels the gain."""


@dataclass(frozen=True)
class RunContext:
    config: Config
    dex: Dex
    showdown: Showdown
    """The simulator for work done in this process, rather than in a worker."""
    teams: TeamLibrary
    dispatcher: Dispatcher

    def for_run(self, config: Config) -> Self:
        """Returns a copy with another run's settings and files, and the same format and workers."""
        teams, dispatcher = self.teams.for_config(config), self.dispatcher.for_run(config.run_dir)
        return replace(self, config=config, teams=teams, dispatcher=dispatcher)

    def teams_to_play(self, agent: str, path: Path | None) -> list[str]:
        """Returns the teams that the named agent plays against a person, or on a server."""
        own = () if path else own_teams(find_agent(self.config, self.dex, agent, greedy=True))
        return self.teams.for_playing(path, own)

    @contextlib.contextmanager
    def agent_on_all_cores(self, name: str, mode: str) -> Iterator[Chooser]:
        """Yields an agent for battles in this process. Only a long search starts helper workers."""
        config, helpers = self.config, None
        spec = find_player(config, self.dex, name, mode)
        with contextlib.ExitStack() as stack:
            if isinstance(spec, SearchSpec) and _is_long(spec) and config.num_envs > 1:
                from vgc_rl.rollout.search_helpers import WorkerHelpers  # It imports torch.

                package = self.showdown.package
                workers = Workers(config.num_envs - 1, config.stall_seconds, package=package)
                helpers = WorkerHelpers(stack.enter_context(workers), spec, self.dex.format)
            yield build_agent(spec, self.dex, Stopwatch(), showdown=self.showdown, helpers=helpers)


def _is_long(search: SearchSpec) -> bool:
    return search.outcomes is None or search.outcomes >= LEAST_TO_SHARE


@contextlib.contextmanager
def open_context(config: Config) -> Iterator[RunContext]:
    """Yields a `RunContext`. Every process that it starts is stopped when the block ends."""
    with contextlib.ExitStack() as stack:
        showdown = stack.enter_context(open_showdown(config))
        dex = load_vgc_dex(showdown, config.format)
        # Once the workers play, this process's own Showdown would only hold memory.
        dispatcher = Dispatcher(config, dex, showdown.package, stack, after_job=showdown.close)
        yield RunContext(config, dex, showdown, TeamLibrary(config, dex, showdown), dispatcher)
