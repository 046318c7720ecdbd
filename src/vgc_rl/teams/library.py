"""Loads the teams that a config names for training, validation, evaluation and play."""

import functools
import logging
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from vgc_rl.config import Config, to_id
from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.files import (
    LoadedTeam,
    bundled_teams,
    draw_fillings,
    load_teams,
    teams_in,
    written_members,
)
from vgc_rl.teams.generation import generate_teams, mutate_teams
from vgc_rl.teams.packed import OwnTeams, PackedSet, fingerprint, species_of, unpack
from vgc_rl.teams.realistic import Roster, realistic_teams, roster_of, usage_for_teams
from vgc_rl.teams.usage import Usage
from vgc_rl.teams.usage_files import load_usage
from vgc_rl.teams.usage_tally import Member, members_of
from vgc_rl.teams.written import TeamText

ENOUGH_TO_SET_ASIDE = 100
VALIDATION_SHARE = 0.1
VARIANTS = 1000
BATTLES_A_SET = 51_200
"""The number of battles after which the generated teams and the variants are regenerated."""
REALISTIC_SHARE_WITH_VARIANTS = 0.9
MOST_REALISTIC = 1500
GENERATED = 400
GENERATED_TO_HOLD_OUT = 100

log = logging.getLogger(__name__)


def default_teams_name(format_id: str) -> str:
    return f"the {'bundled' if bundled_teams(format_id).is_dir() else 'generated'} teams"


class TeamLibrary:
    """Provides a config's teams, in packed format. Each path is read once, when first needed."""

    def __init__(self, config: Config, dex: Dex, showdown: Showdown) -> None:
        self._config, self.dex, self._showdown = config, dex, showdown
        self._by_path: dict[Path, list[str]] = {}
        self._loaded: dict[str, LoadedTeam] = {}
        self._variants: dict[int, list[str]] = {}
        self._realistic: dict[int, list[str]] = {}

    def for_config(self, config: Config) -> Self:
        """Returns a library for another config in this format, sharing this one's file cache."""
        other = type(self)(config, self.dex, self._showdown)
        other._by_path, other._loaded = self._by_path, self._loaded
        return other

    @property
    def training(self) -> list[str]:
        return self._split[0]

    @property
    def validation(self) -> list[str]:
        return self._split[1]

    @property
    def evaluation(self) -> list[str]:
        return self.load(self._config.eval_teams or self._config.teams)

    @functools.cached_property
    def held_out(self) -> list[str]:
        """Teams for a final score. They are never trained on."""
        if self._config.eval_teams:
            return self.evaluation
        if self.validation != self.training:
            return self.validation
        return self._without(self._generate(GENERATED_TO_HOLD_OUT), self._rosters(self.training))

    @property
    def mine(self) -> list[str] | None:
        """The specialist's teams (`my_team`), or None if that is unset."""
        return self.load(self._config.my_team) if self._config.my_team else None

    @functools.cached_property
    def usage(self) -> Usage:
        return load_usage(self.dex, self._config.usage)

    @functools.cached_property
    def team_usage(self) -> Usage:
        """`usage` or, where the format has none, statistics borrowed from another format."""
        return usage_for_teams(self._showdown, self.usage)

    @functools.cached_property
    def usage_text(self) -> str:
        """`usage` as JSON for workers. A bad file raises here, rather than in a worker."""
        return self.usage.to_text()

    @property
    def realistic_share(self) -> float:
        config = self._config
        if config.realistic_teams is not None:
            return config.realistic_teams
        if config.teams or config.team_sampler or not self.usage.species:
            return 0.0
        return REALISTIC_SHARE_WITH_VARIANTS if config.team_mutation else 1.0

    @property
    def training_fingerprint(self) -> str:
        mutated, realistic = self._config.team_mutation, self.realistic_share
        notes = [f"variants {mutated}"] if mutated else []
        notes += [f"realistic {realistic} {self.usage_text}"] if realistic else []
        return fingerprint([*self.training, *notes])

    def describe_training(self) -> str:
        share = self.realistic_share
        if not self.training:
            return "generated teams"
        return f"{len(self.training)} teams" + (f" and {share:.0%} generated ones" if share else "")

    def describe_validation(self) -> str:
        kind = "training" if self.validation == self.training else "held-out"
        return self._describe(self.validation, kind)

    def describe_held_out(self) -> str:
        config, where = self._config, "generated"
        if config.eval_teams or self.held_out == self.validation:
            source = config.eval_teams or config.validation_teams or config.teams
            where = f"from {source}" if source else default_teams_name(self.dex.format)
        return f"{self._describe(self.held_out, 'held-out')} ({where})"

    def _describe(self, teams: list[str], kind: str) -> str:
        has_mine = kind == "held-out" and self._rosters(teams) & self._rosters(self.mine or ())
        but = ", except that the learner's own is among them" if has_mine else ""
        return f"{len(teams)} {kind} team{'s' * (len(teams) != 1)}{but}"

    def realistic(self, iteration: int) -> list[str]:
        """Returns periodically regenerated teams. None has a held-out team's six species."""
        config, number = self._config, self._set_number(iteration)
        if number not in self._realistic:
            barred = self._rosters([*self.validation, *self.held_out])
            count = min(MOST_REALISTIC, 4 * config.rollouts_per_episode)
            seed = config.rng("realistic", number).getrandbits(53)
            teams = realistic_teams(self._showdown, self.team_usage, count, seed, barred)
            self._realistic = {number: teams}
        return self._realistic[number]

    def variants(self, iteration: int) -> list[str]:
        """Returns variants of the training teams, regenerated every `BATTLES_A_SET` battles."""
        number = self._set_number(iteration)
        if number not in self._variants:
            seed = self._config.rng("variants", number).getrandbits(53)
            variants = mutate_teams(self._showdown, self.dex.format, self.training, VARIANTS, seed)
            barred = self._rosters([*self.validation, *self.held_out])
            variants = self._without(variants, barred - self._rosters(self.training))
            if not variants:
                raise UserError("No legal variant of these teams was found. Set team_mutation=0.")
            self._variants = {number: variants}
        return self._variants[number]

    def _set_number(self, iteration: int) -> int:
        return iteration * self._config.rollouts_per_episode // BATTLES_A_SET

    def for_playing(self, path: Path | None, own: OwnTeams) -> list[str]:
        """Returns the teams that an agent uses against a person, or on a server."""
        return self.for_agent(path, own) or self.load(self._config.my_team or self._config.teams)

    def for_agent(self, path: Path | None, own: OwnTeams) -> list[str] | None:
        """Returns the teams at `path`, or else a specialist's own teams, or else None."""
        if path:
            return self.load(path)
        if isinstance(own, str):
            if not Path(own).exists():
                raise UserError(
                    f"The agent is a specialist in {own}, which does not exist. Put that file "
                    "back, or give the agent another team."
                )
            return self.load(Path(own))
        if not own:
            return None
        # An agent's file may come from anyone, and its teams go to the simulator and to servers.
        teams = teams_in(self._showdown, self.dex.format, "\n".join(own), "The agent's own team")
        return [team.packed for team in teams]

    def load(self, path: Path | None) -> list[str]:
        """Distinct teams, in an order that depends on nothing but their contents."""
        if not (path or bundled_teams(self.dex.format).is_dir()):
            return self._generated
        path = path or bundled_teams(self.dex.format)
        if path not in self._by_path:
            teams = load_teams(self._showdown, self.dex.format, path, self._config.usage)
            distinct = {team.packed: team for team in teams}
            self._loaded |= distinct
            self._by_path[path] = sorted(distinct, key=lambda team: fingerprint([team]))
        return self._by_path[path]

    def named(self, path: Path) -> list[tuple[str, str]]:
        """Returns (source, packed team) for each team at `path`, in the order written."""
        teams = load_teams(self._showdown, self.dex.format, path, self._config.usage)
        return [(team.source, team.packed) for team in teams]

    def load_one(self, path: Path) -> str:
        team, *more = self.load(path)
        if more:
            raise UserError(f"{path} holds {len(more) + 1} teams. Give one.")
        return team

    def sets_in(self, path: Path) -> list[PackedSet]:
        """Returns the sets of the one team at `path`, which may have too few to be legal."""
        return unpack(self._one_of_any_size(path).packed)

    def as_written(self, path: Path) -> list[Member]:
        """Like `sets_in`, but with nothing filled in."""
        team = self._one_of_any_size(path)
        return self.members_in(team.partial) if team.partial else members_of(self.dex, team.packed)

    def members_in(self, text: TeamText) -> list[Member]:
        return written_members(self._showdown, self.team_usage, text)

    def _one_of_any_size(self, path: Path) -> LoadedTeam:
        team, *more = load_teams(self._showdown, self.dex.format, path, self._config.usage, True)
        if more:
            raise UserError(f"{path} holds {len(more) + 1} teams. Give one.")
        return team

    def fillings(self, path: Path, count: int, rng: random.Random) -> dict[str, list[str]]:
        """Maps each team at `path` to up to `count` sampled completions, or else to itself."""

        def drawn(partial: TeamText | None) -> list[str]:
            return (
                draw_fillings(self._showdown, self.team_usage, partial, count, rng)
                if partial
                else []
            )

        return {team: drawn(self._loaded[team].partial) or [team] for team in self.load(path)}

    def like_peoples(self, count: int) -> list[str]:
        return realistic_teams(self._showdown, self.team_usage, count, self._config.seed)

    def members(self, team: str) -> list[str]:
        return [self.dex.species[to_id(name)].name for name in species_of(team)]

    def name(self, team: str) -> str:
        members = ", ".join(self.members(team))
        return f"{self._loaded[team].name} ({members})" if team in self._loaded else members

    @functools.cached_property
    def _generated(self) -> list[str]:
        """Teams for a format with none bundled. They ignore `seed`, so runs can be compared."""
        log.info("No teams are bundled for %s, so %d are generated.", self.dex.format, GENERATED)
        return self._generate(GENERATED)

    def _generate(self, count: int) -> list[str]:
        try:
            return realistic_teams(self._showdown, self.team_usage, count, seed=0)
        except UserError as error:
            log.warning("%s So the teams are random ones, unlike any that people play.", error)
            return generate_teams(self._showdown, self.dex.format, count, seed=0)

    @functools.cached_property
    def _split(self) -> tuple[list[str], list[str]]:
        """The training teams and the validation teams."""
        config, given = self._config, self.load(self._config.teams)
        validation = self.load(config.validation_teams) if config.validation_teams else []
        judged = [*validation, *(self.evaluation if config.eval_teams else ())]
        teams = self._without(given, self._rosters(judged))
        if self.realistic_share == 1 and not config.team_mutation:
            return [], validation or teams or given
        if not teams:
            raise UserError(
                "No team is left to train on: each of `teams` has the same six species as one in "
                "eval_teams or validation_teams. Unset those, or give them other teams."
            )
        if len(teams) < len(given):
            log.info(
                "%d of the %d teams are left out of training, because eval_teams or "
                "validation_teams has a team of the same six species.",
                len(given) - len(teams),
                len(given),
            )
        if not validation and len(teams) >= ENOUGH_TO_SET_ASIDE:
            count = int(len(teams) * VALIDATION_SHARE)
            return teams[count:], teams[:count]
        return teams, validation or teams

    def _rosters(self, teams: Iterable[str]) -> set[Roster]:
        return {roster_of(self.dex, team) for team in teams}

    def _without(self, teams: Sequence[str], rosters: set[Roster]) -> list[str]:
        return [team for team in teams if roster_of(self.dex, team) not in rosters]
