"""Stage 1: record the teachers' battles."""

import itertools
import math
import time
from collections.abc import Iterator
from pathlib import Path

from vgc_rl.agents.roster import SearchSpec, own_teams
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.replays.shards import SUFFIX, Replay, write_shard
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.runtime.workspace import sole_recorder
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.sampling import draw_training_battle
from vgc_rl.training.teachers import Teacher

SHARD_BATTLES = 100
MIRROR_SHARE = 0.6
"""The share of battles that a teacher plays against itself. These give examples from both seats."""
OPPONENTS = ("fuzzy_heuristic", "max_base_power", "random")


def record(
    context: RunContext,
    teacher: Teacher,
    battles: int,
    deadline: float = math.inf,
    server: str | None = None,
) -> int:
    """Add shards of `teacher`'s battles, and return how many battles they hold."""
    config, teams = context.config, context.teams
    if server is not None and isinstance(teacher.agent, SearchSpec):
        raise UserError("A teacher that searches cannot be recorded through a server.")
    # This reads the teams, so a fault in them shows before any folder is made.
    provenance, folder = teacher.provenance(config, teams), config.replay_dir / teacher.name
    with sole_recorder(config), progress_bar(teacher.name, battles, " battles") as bar:
        first, recorded = next_shard_number(folder), 0
        jobs = _jobs(config, teams, teacher, battles, first, deadline)
        shards = (
            _play_through(server, context.dex, jobs)
            if server is not None
            else _play(context.dispatcher, jobs)
        )
        for number, replays in enumerate(shards, first):
            write_shard(folder / f"{number:06d}{SUFFIX}", provenance, replays)
            recorded += len(replays)
            bar.update(len(replays))
    return recorded


def next_shard_number(folder: Path) -> int:
    names = (path.name.removesuffix(SUFFIX) for path in folder.glob(f"*{SUFFIX}"))
    return 1 + max((int(name) for name in names if name.isdecimal()), default=0)


def _play(dispatcher: Dispatcher, jobs: Iterator[PlayJob]) -> Iterator[list[Replay]]:
    for report in dispatcher.play(jobs):
        yield [outcome.replay for outcome in report.completed if outcome.replay]


def _play_through(server: str, dex: Dex, jobs: Iterator[PlayJob]) -> Iterator[list[Replay]]:
    from vgc_rl.training.server_recording import replays_through  # poke-env is slow to import.

    return (replays_through(server, dex, job) for job in jobs)


def _jobs(
    config: Config, teams: TeamLibrary, teacher: Teacher, battles: int, first: int, deadline: float
) -> Iterator[PlayJob]:
    """A neural teacher plays only itself, which is the opponent that its values assume."""
    name, own = teacher.name, teams.for_agent(None, own_teams(teacher.agent))
    others = [] if teacher.is_neural else [other for other in OPPONENTS if other != name]
    for number, done in zip(itertools.count(first), range(0, battles, SHARD_BATTLES)):
        if done and time.monotonic() > deadline:
            return
        rng = config.rng("replays", name, number)
        matches = []
        for _ in range(min(SHARD_BATTLES, battles - done)):
            opponent = name if rng.random() < MIRROR_SHARE or not others else rng.choice(others)
            players = rng.choice([(name, opponent), (opponent, name)])
            era = number if teacher.is_neural else 0  # Its clone benefits from many more teams.
            matches.append(Match(draw_training_battle(config, rng, teams, era, own), players))
        yield PlayJob(
            matches,
            {name: teacher.agent} | {other: other for other in others},
            config.concurrent_battles,
            config.max_turns,
            keep="replays",
            subject=name,
        )
