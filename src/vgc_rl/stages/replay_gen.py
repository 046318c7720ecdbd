"""Stage 1: record the teachers' battles."""

import itertools
import logging
import math
import time
from collections.abc import Iterator

from vgc_rl.agents.roster import TEACHERS
from vgc_rl.errors import UserError
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.rollout.replays import SUFFIX, Provenance, Replay, Shard, read_header, write_shard
from vgc_rl.stages.setting import Setting, completed
from vgc_rl.stages.workspace import sole_recorder

SHARD_BATTLES = 100
MIRROR_SHARE = 0.6
"""Battles of a teacher against itself, which give examples from both seats."""
OPPONENTS = ("fuzzy_heuristic", "max_base_power", "random")

log = logging.getLogger(__name__)


def record(
    setting: Setting,
    teacher: str,
    battles: int,
    deadline: float = math.inf,
    server: str | None = None,
) -> int:
    """Add shards of `teacher`'s battles, and return how many battles they hold."""
    provenance = provenance_of(setting, teacher)
    folder = setting.config.replay_dir / teacher
    with sole_recorder(setting.config), progress_bar(teacher, battles, " battles") as bar:
        names = (path.name.removesuffix(SUFFIX) for path in folder.glob(f"*{SUFFIX}"))
        first = 1 + max((int(name) for name in names if name.isdecimal()), default=0)
        recorded = 0
        jobs = _jobs(setting, teacher, battles, first, deadline)
        for number, replays in enumerate(_play(setting, jobs, server), first):
            write_shard(folder / f"{number:06d}{SUFFIX}", provenance, replays)
            recorded += len(replays)
            bar.update(len(replays))
    return recorded


def _play(setting: Setting, jobs: Iterator[PlayJob], server: str | None) -> Iterator[list[Replay]]:
    if server is None:
        for report in setting.play(jobs):
            yield [outcome.replay for outcome in completed(report) if outcome.replay]
        return
    from vgc_rl.stages.server_recording import replays_through  # poke-env is slow to import.

    for job in jobs:
        yield replays_through(server, setting.dex, job)


def provenance_of(setting: Setting, teacher: str) -> Provenance:
    teams = setting.training_fingerprint
    return Provenance(
        setting.dex.format, teacher, TEACHERS[teacher], teams, setting.config.open_team_sheets
    )


def usable_shards(setting: Setting, teacher: str) -> list[Shard]:
    """The shards in this format by the newest recorded version of `teacher`, on any teams."""
    shards = []
    for path in sorted((setting.config.replay_dir / teacher).glob(f"*{SUFFIX}")):
        try:
            shards.append(read_header(path.absolute()))
        except UserError as error:
            log.warning("Skipping a shard: %s", error)
    shards = [
        shard
        for shard in shards
        if (shard.provenance.format, shard.provenance.teacher) == (setting.dex.format, teacher)
    ]
    newest = max((shard.provenance.teacher_version for shard in shards), default=0)
    if old := sum(shard.battles for shard in shards if shard.provenance.teacher_version < newest):
        log.info("Leaving out %d battles of an earlier %s, which played otherwise.", old, teacher)
    return [shard for shard in shards if shard.provenance.teacher_version == newest]


def _jobs(
    setting: Setting, teacher: str, battles: int, first: int, deadline: float
) -> Iterator[PlayJob]:
    config = setting.config
    others = [name for name in OPPONENTS if name != teacher]
    for number, done in zip(itertools.count(first), range(0, battles, SHARD_BATTLES)):
        if done and time.monotonic() > deadline:
            return
        rng = setting.rng("replays", teacher, number)
        matches = []
        for _ in range(min(SHARD_BATTLES, battles - done)):
            opponent = teacher if rng.random() < MIRROR_SHARE else rng.choice(others)
            players = rng.choice([(teacher, opponent), (opponent, teacher)])
            matches.append(Match(setting.draw_training_battle(rng), players))
        yield PlayJob(
            matches,
            {name: name for name in (teacher, *others)},
            config.concurrent_battles,
            config.max_turns,
            keep="replays",
            subject=teacher,
        )
