"""What a command starts from. Only its entry point sees the whole; the rest get parts."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from vgc_rl.agents.roster import own_teams
from vgc_rl.agents.seat import Chooser
from vgc_rl.config import Config
from vgc_rl.runtime.agent_names import find_agent, local_agent
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.runtime.own_showdown import open_showdown
from vgc_rl.showdown.dex import Dex, load_vgc_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.library import TeamLibrary

MOST_SIMULATORS = 4
"""For one search. With more, they would wait for Python to score their leaves."""


@dataclass(frozen=True)
class RunContext:
    config: Config
    dex: Dex
    showdown: Showdown
    """For work done in this process."""
    teams: TeamLibrary
    dispatcher: Dispatcher

    def for_run(self, config: Config) -> Self:
        """Another run's settings and files, with the same format and workers."""
        teams, dispatcher = self.teams.for_config(config), self.dispatcher.for_run(config.run_dir)
        return replace(self, config=config, teams=teams, dispatcher=dispatcher)

    def teams_to_play(self, agent: str, path: Path | None) -> list[str]:
        """What the named agent holds against a person, or on a server."""
        own = () if path else own_teams(find_agent(self.config, self.dex, agent, greedy=True))
        return self.teams.for_playing(path, own)

    @contextlib.contextmanager
    def agent_on_all_cores(self, name: str, greedy: bool) -> Iterator[Chooser]:
        """For battles that are played in this process. Only search starts more simulators."""
        count = min(self.config.num_envs, MOST_SIMULATORS) - 1
        with contextlib.ExitStack() as stack:
            package = self.showdown.package
            helpers = [stack.enter_context(Showdown(package=package)) for _ in range(count)]
            yield local_agent(self.config, self.dex, self.showdown, name, greedy, helpers)


@contextlib.contextmanager
def open_context(config: Config) -> Iterator[RunContext]:
    """Every process that it starts ends with the block."""
    with contextlib.ExitStack() as stack:
        showdown = stack.enter_context(open_showdown(config))
        dex = load_vgc_dex(showdown, config.format)
        # Once the workers play, this process's own Showdown would only hold memory.
        dispatcher = Dispatcher(config, dex, showdown.package, stack, after_job=showdown.close)
        yield RunContext(config, dex, showdown, TeamLibrary(config, dex, showdown), dispatcher)
