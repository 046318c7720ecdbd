"""Imports, counts, lists and scores human games, for the `replays` commands."""

import itertools
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.replays.human.files import NO_GAME, Skip, logs_in
from vgc_rl.replays.human.games import Game
from vgc_rl.replays.human.jobs import GAMES_A_JOB, CheckedGame, CheckJob, batched
from vgc_rl.replays.shards import HUMAN, SUFFIX, Provenance, read_games, write_shard
from vgc_rl.reporting.console import progress_bar
from vgc_rl.runtime.agent_names import find_checkpoint, is_neural
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.workspace import sole_recorder
from vgc_rl.teams.files import legal_among
from vgc_rl.teams.realistic import roster_of
from vgc_rl.teams.usage import Usage
from vgc_rl.teams.usage_tally import MOST_APPEARANCES, UsageTally, members_of
from vgc_rl.training.replay_gen import next_shard_number
from vgc_rl.training.teachers import usable_shards

SHARD_GAMES = 200
SHEETS_AT_ONCE = 500

log = logging.getLogger(__name__)


@dataclass
class Reading:
    """Counts of the games read from some files, and of those skipped, by reason."""

    games: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    """The number of decisions in the games used, by how much of the choice the log reveals."""

    @property
    def used(self) -> int:
        return self.games - self.skipped.total()

    def reasons(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.most_common())


def import_games(context: RunContext, paths: Sequence[Path], min_rating: int | None) -> Reading:
    config, reading = context.config, Reading()
    folder = config.replay_dir / HUMAN
    provenance = Provenance(config.base_format, HUMAN, 1, "", 0, context.dex.package.version)
    with sole_recorder(config):
        checked = _usable_games(context, paths, reading, min_rating, _imported_ids(config))
        games = (asdict(each.game) for each in checked)
        for number in itertools.count(next_shard_number(folder)):
            if not (shard := list(itertools.islice(games, SHARD_GAMES))):
                break
            write_shard(folder / f"{number:06d}{SUFFIX}", provenance, shard)
    return reading


def games_to_learn_from(context: RunContext, paths: Sequence[Path]) -> Iterator[Game]:
    """Yields the games that `import_games` would keep."""
    reading = Reading()
    yield from (checked.game for checked in _usable_games(context, paths, reading, None))
    _require_some(context.config, reading)


def _imported_ids(config: Config) -> set[int]:
    ids: set[int] = set()
    for shard in usable_shards(config, HUMAN):
        try:
            ids.update(int(game.id, 16) for game in read_games(shard.path))
        except UserError as error:
            log.warning("Skipping a shard: %s", error)
    return ids


def count_usage(
    context: RunContext, paths: Sequence[Path], team_paths: Sequence[Path], min_rating: int | None
) -> Usage:
    if not (paths or team_paths):
        raise UserError("Give replays to count, or team files with --teams, or both.")
    tally, reading = UsageTally(context.dex), Reading()
    for packed in (team for path in team_paths for team in context.teams.load(path)):
        tally.add(members_of(context.dex, packed), is_whole=True, times=MOST_APPEARANCES)
    if paths:
        for checked in _usable_games(context, paths, reading, min_rating, only_teams=True):
            for team in checked.teams:
                tally.add(team.sure_members(), is_whole=bool(team.sheet))
        _require_some(context.config, reading)
    return tally.usage()


def sheet_teams(
    context: RunContext, paths: Sequence[Path], min_rating: int | None
) -> Iterator[str]:
    """Yields the distinct legal teams on open sheets, packed, except for held-out teams."""
    config, dex, reading, seen = context.config, context.dex, Reading(), set[int]()
    judged = filter(None, (config.eval_teams, config.validation_teams))
    barred = {roster_of(dex, team) for path in judged for team in context.teams.load(path)}
    rng, legal, held_out = config.rng("spreads"), 0, 0

    def distinct_sheets() -> Iterator[str]:
        for checked in _usable_games(context, paths, reading, min_rating, only_teams=True):
            for team in checked.teams:
                key = hash(frozenset((m.species, *m.moveset.in_order()) for m in team.members))
                if team.sheet and key not in seen:
                    seen.add(key)
                    yield team.sheet

    sheets = distinct_sheets()
    while batch := list(itertools.islice(sheets, SHEETS_AT_ONCE)):
        teams = legal_among(context.showdown, context.teams.usage, batch, rng)
        kept = [team for team in teams if roster_of(dex, team) not in barred]
        legal, held_out = legal + len(teams), held_out + len(teams) - len(kept)
        yield from kept
    _require_some(config, reading)
    log.info("Open sheets showed %d teams, of which %d are legal.", len(seen), legal)
    if held_out:
        log.info("Left out %d with the six species of a team that is held out.", held_out)


def score_agent(
    context: RunContext, agent: str, paths: Sequence[Path], min_rating: int | None
) -> tuple[Reading, dict[str, float | None]]:
    from vgc_rl.replays.human.scoring import ScoreJob, figures_from  # It imports torch.

    if not is_neural(agent):
        raise UserError(f"Scoring needs a neural agent, which {agent} is not.")
    config, usage, reading = context.config, context.teams.usage_text, Reading()
    checkpoint = find_checkpoint(config, context.dex, agent).to_bytes()
    games: Iterator[Game] = (c.game for c in _usable_games(context, paths, reading, min_rating))
    batches = iter(lambda: list(itertools.islice(games, GAMES_A_JOB)), [])
    jobs = (ScoreJob(config.base_format, usage, checkpoint, batch) for batch in batches)
    sums: Counter[str] = Counter()
    for part in context.dispatcher.workers.map(jobs):
        sums.update(part)
    _require_some(config, reading)
    return reading, figures_from(sums)


def _usable_games(
    context: RunContext,
    paths: Sequence[Path],
    reading: Reading,
    min_rating: int | None,
    imported: set[int] | None = None,
    only_teams: bool = False,
) -> Iterator[CheckedGame]:
    """Yields each usable game once, and updates the counts in `reading`."""
    format_id, seen = context.config.base_format, set[int]()
    usage = None if only_teams else context.teams.usage_text
    jobs = (CheckJob(format_id, usage, logs, min_rating) for logs in batched(logs_in(paths)))
    with progress_bar("Reading", None, " games") as bar:
        for result in itertools.chain.from_iterable(context.dispatcher.workers.map(jobs)):
            reading.games += 1
            bar.update()
            if isinstance(result, Skip):
                reading.skipped[result.reason] += 1
            elif (number := int(result.game.id, 16)) in (imported or ()):
                reading.skipped["already imported"] += 1
            elif number in seen:
                reading.skipped["repeated"] += 1
            else:
                seen.add(number)
                reading.labels.update(result.labels)
                yield result
    if reading.games == sum(reading.skipped[skip.reason] for skip in NO_GAME):
        causes = f": {reading.reasons()}" if reading.games else ""
        raise UserError(f"There is no replay in {', '.join(map(str, paths))}{causes}.")


def _require_some(config: Config, reading: Reading) -> None:
    if not reading.used:
        raise UserError(f"No game can be used in {config.base_format}: {reading.reasons()}.")
    if reading.skipped:
        log.info("Skipped: %s.", reading.reasons())
