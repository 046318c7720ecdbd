"""Stage 1: record the teachers' battles."""

import itertools
import logging
import math
import time
from collections.abc import Iterator
from pathlib import Path

from vgc_rl.agents.roster import TEACHERS
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.replays.shards import SUFFIX, Provenance, Replay, Shard, read_header, write_shard
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.runtime.workspace import sole_recorder
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.sampling import draw_training_battle

SHARD_BATTLES = 100
MIRROR_SHARE = 0.6
"""Battles of a teacher against itself, which give examples from both seats."""
OPPONENTS = ("fuzzy_heuristic", "max_base_power", "random")

log = logging.getLogger(__name__)


def record(
    context: RunContext,
    teacher: str,
    battles: int,
    deadline: float = math.inf,
    server: str | None = None,
) -> int:
    """Add shards of `teacher`'s battles, and return how many battles they hold."""
    config, teams = context.config, context.teams
    provenance, folder = provenance_of(config, teams, teacher), config.replay_dir / teacher
    with sole_recorder(config), progress_bar(teacher, battles, " battles") as bar:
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


def provenance_of(config: Config, teams: TeamLibrary, teacher: str) -> Provenance:
    version, fingerprint = TEACHERS[teacher], teams.training_fingerprint
    sheets, showdown = config.open_team_sheets, teams.dex.package.version
    return Provenance(config.base_format, teacher, version, fingerprint, sheets, showdown)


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
        log.info("Leaving out %d battles of an earlier %s, which played otherwise.", old, teacher)
    return [shard for shard in shards if shard.provenance.teacher_version == newest]


def _jobs(
    config: Config, teams: TeamLibrary, teacher: str, battles: int, first: int, deadline: float
) -> Iterator[PlayJob]:
    others = [name for name in OPPONENTS if name != teacher]
    for number, done in zip(itertools.count(first), range(0, battles, SHARD_BATTLES)):
        if done and time.monotonic() > deadline:
            return
        rng = config.rng("replays", teacher, number)
        matches = []
        for _ in range(min(SHARD_BATTLES, battles - done)):
            opponent = teacher if rng.random() < MIRROR_SHARE else rng.choice(others)
            players = rng.choice([(teacher, opponent), (opponent, teacher)])
            matches.append(Match(draw_training_battle(config, rng, teams), players))
        yield PlayJob(
            matches,
            {name: name for name in (teacher, *others)},
            config.concurrent_battles,
            config.max_turns,
            keep="replays",
            subject=teacher,
        )
