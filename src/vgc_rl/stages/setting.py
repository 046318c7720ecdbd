"""What every stage starts from: the config, the format's data, the teams and the workers."""

import contextlib
import functools
import logging
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from vgc_rl.config import Config
from vgc_rl.rollout.jobs import Outcome, PlayJob, Report
from vgc_rl.rollout.workers import Workers
from vgc_rl.showdown.dex import load_dex, require_vgc_format
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.showdown.teams import bundled_teams, fingerprint, load_teams
from vgc_rl.stages.failures import Failures

ENOUGH_TO_SET_ASIDE = 100
VALIDATION_SHARE = 0.1

log = logging.getLogger(__name__)


class Setting:
    """Teams are read, and workers started, when first needed."""

    def __init__(self, config: Config, stack: contextlib.ExitStack) -> None:
        self.config, self._stack = config, stack
        self.failures = Failures(config.run_dir)
        self._teams: dict[Path, list[str]] = {}
        self._showdown: Showdown | None = None
        stack.callback(self._close_showdown)
        require_vgc_format(self.showdown, config.format)
        self.dex = load_dex(self.showdown, config.base_format)

    @property
    def showdown(self) -> Showdown:
        """For work done here. It takes a second to start, so it stays until the workers play."""
        self._showdown = self._showdown or Showdown()
        return self._showdown

    def _close_showdown(self) -> None:
        if self._showdown:
            self._showdown.close()
            self._showdown = None

    @functools.cached_property
    def workers(self) -> Workers:
        return self._stack.enter_context(Workers(self.config.num_envs, self.config.stall_seconds))

    @property
    def training_teams(self) -> list[str]:
        return self._split[0]

    @property
    def validation_teams(self) -> list[str]:
        return self._split[1]

    @property
    def eval_teams(self) -> list[str]:
        return self._load(self.config.eval_teams or self.config.teams)

    @functools.cached_property
    def _split(self) -> tuple[list[str], list[str]]:
        teams = self._load(self.config.teams)
        if self.config.validation_teams:
            return teams, self._load(self.config.validation_teams)
        if len(teams) < ENOUGH_TO_SET_ASIDE:
            return teams, teams
        count = int(len(teams) * VALIDATION_SHARE)
        return teams[count:], teams[:count]

    def _load(self, path: Path | None) -> list[str]:
        """Distinct teams, in an order that depends on nothing but their contents."""
        path = path or bundled_teams(self.dex.format)
        if path not in self._teams:
            teams = {team.packed for team in load_teams(self.showdown, self.dex.format, path)}
            self._teams[path] = sorted(teams, key=lambda team: fingerprint([team]))
        return self._teams[path]

    def rng(self, *purpose: object) -> random.Random:
        """Randomness follows from the seed and the purpose, so none of it needs saving."""
        return random.Random(repr((self.config.seed, *purpose)))

    def draw_battle(self, teams: Sequence[str], rng: random.Random) -> BattleSpec:
        open_sheets = rng.random() < self.config.open_team_sheets
        pair = rng.choice(teams), rng.choice(teams)
        return BattleSpec(self.dex.format, pair, rng.getrandbits(53), open_sheets)

    def play(self, jobs: Iterable[PlayJob]) -> Iterator[Report]:
        for report in self.workers.map(jobs):
            self._close_showdown()
            self.failures.review(report.outcomes)
            yield report


def completed(report: Report) -> list[Outcome]:
    return [outcome for outcome in report.outcomes if not outcome.error]


@contextlib.contextmanager
def open_setting(config: Config) -> Iterator[Setting]:
    with contextlib.ExitStack() as stack:
        yield Setting(config, stack)
