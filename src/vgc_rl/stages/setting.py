"""What every stage starts from: the config, the format's data, the teams and the workers."""

import contextlib
import functools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from vgc_rl import plug_ins
from vgc_rl.config import Config, to_id
from vgc_rl.errors import UserError
from vgc_rl.rollout.backend import Backend, in_order
from vgc_rl.rollout.jobs import Outcome, PlayJob, Report
from vgc_rl.showdown.dex import load_dex, require_vgc_format
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.showdown.teams import bundled_teams, fingerprint, load_teams, mutate_teams, species_of
from vgc_rl.stages.dispatch import Dispatcher
from vgc_rl.stages.failures import Failures

if TYPE_CHECKING:
    from vgc_rl.learning.hardware import Hardware

ENOUGH_TO_SET_ASIDE = 100
VALIDATION_SHARE = 0.1
VARIANTS = 1000
EPISODES_A_SET_OF_VARIANTS = 100


class Setting:
    """Teams are read, and workers started, when first needed."""

    def __init__(self, config: Config, stack: contextlib.ExitStack) -> None:
        self.config, self._stack = config, stack
        self.failures = Failures(config.run_dir)
        self._teams: dict[Path, list[str]] = {}
        self._names: dict[str, str] = {}
        self._variants: dict[int, list[str]] = {}
        self._showdown: Showdown | None = None
        stack.callback(self._close_showdown)
        require_vgc_format(self.showdown, config.format)
        self.dex = load_dex(self.showdown, config.base_format)

    def switch_run(self, config: Config) -> None:
        """Go on in another run's files, with the same format, teams and workers."""
        self.config, self.failures = config, Failures(config.run_dir)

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
    def hardware(self) -> "Hardware":
        from vgc_rl.learning.hardware import Hardware  # Heuristics alone need no torch.

        return Hardware.set_up(self.config)

    @functools.cached_property
    def dispatcher(self) -> Dispatcher:
        return Dispatcher(self.config, self.dex, self._stack)

    @property
    def workers(self) -> Backend:
        return self.dispatcher.workers

    @property
    def training_teams(self) -> list[str]:
        return self._split[0]

    @property
    def validation_teams(self) -> list[str]:
        return self._split[1]

    @property
    def eval_teams(self) -> list[str]:
        return self.load_teams(self.config.eval_teams or self.config.teams)

    @property
    def my_teams(self) -> list[str] | None:
        return self.load_teams(self.config.my_team) if self.config.my_team else None

    @property
    def training_fingerprint(self) -> str:
        share = self.config.team_mutation
        return fingerprint([*self.training_teams, *([f"variants {share}"] if share else [])])

    @functools.cached_property
    def _split(self) -> tuple[list[str], list[str]]:
        teams = self.load_teams(self.config.teams)
        if self.config.validation_teams:
            return teams, self.load_teams(self.config.validation_teams)
        if len(teams) < ENOUGH_TO_SET_ASIDE:
            return teams, teams
        count = int(len(teams) * VALIDATION_SHARE)
        return teams[count:], teams[:count]

    def load_teams(self, path: Path | None) -> list[str]:
        """Distinct teams, in an order that depends on nothing but their contents."""
        path = path or bundled_teams(self.dex.format)
        if path not in self._teams:
            teams = {t.packed: t.name for t in load_teams(self.showdown, self.dex.format, path)}
            self._names |= teams
            self._teams[path] = sorted(teams, key=lambda team: fingerprint([team]))
        return self._teams[path]

    def members(self, packed: str) -> list[str]:
        return [self.dex.species[to_id(name)].name for name in species_of(packed)]

    def team_name(self, packed: str) -> str:
        members = ", ".join(self.members(packed))
        return f"{self._names[packed]} ({members})" if packed in self._names else members

    def rng(self, *purpose: object) -> random.Random:
        """Randomness follows from the seed and the purpose, so none of it needs saving."""
        return random.Random(repr((self.config.seed, *purpose)))

    def draw_battle(
        self, teams: Sequence[str], rng: random.Random, second_teams: Sequence[str] = ()
    ) -> BattleSpec:
        open_sheets = rng.random() < self.config.open_team_sheets
        pair = rng.choice(teams), rng.choice(second_teams or teams)
        return BattleSpec(self.dex.format, pair, rng.getrandbits(53), open_sheets)

    def draw_training_battle(
        self, rng: random.Random, episode: int = 0, first_teams: Sequence[str] | None = None
    ) -> BattleSpec:
        share = self.config.team_mutation
        first, second = (
            self._variants_for(episode) if share and rng.random() < share else self.training_teams
            for _ in range(2)
        )
        spec = self.draw_battle(first_teams or first, rng, second)
        if name := self.config.team_sampler:
            pair = _sampled(name, list(first_teams or first), list(second), rng, episode)
            return replace(spec, teams=pair)
        return spec

    def _variants_for(self, episode: int) -> list[str]:
        number = episode // EPISODES_A_SET_OF_VARIANTS
        if number not in self._variants:
            seed, teams = self.rng("variants", number).getrandbits(53), self.training_teams
            variants = mutate_teams(self.showdown, self.dex.format, teams, VARIANTS, seed)
            if not variants:
                raise UserError("No legal variant of these teams was found. Set team_mutation=0.")
            self._variants = {number: variants}
        return self._variants[number]

    def play(self, jobs: Iterable[PlayJob]) -> Iterator[Report]:
        return in_order(map(self.start, jobs), self.workers)

    def start(self, job: PlayJob) -> Callable[[], Report]:
        """Calling the result waits for the job."""
        wait = self.dispatcher.start(job)

        def finish() -> Report:
            report = wait()
            self._close_showdown()
            self.failures.review(report.outcomes)
            return report

        return finish


def _sampled(
    name: str, first: list[str], second: list[str], rng: random.Random, episode: int
) -> tuple[str, str]:
    match plug_ins.load_function(name)(first[:], second[:], rng, episode):
        case (one, other) if one in first and other in second:
            return one, other
        case answer:
            raise UserError(f"{name} should give one team from each list, not {answer!r:.200}.")


def completed(report: Report) -> list[Outcome]:
    return [outcome for outcome in report.outcomes if not outcome.error]


@contextlib.contextmanager
def open_setting(config: Config) -> Iterator[Setting]:
    with contextlib.ExitStack() as stack:
        yield Setting(config, stack)
