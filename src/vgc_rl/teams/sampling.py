"""Samples a battle's teams, its seed, and whether its team sheets are open."""

import random
from collections.abc import Sequence
from dataclasses import replace

from vgc_rl import plug_ins
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.teams.library import TeamLibrary


def draw_battle(
    config: Config, rng: random.Random, first: Sequence[str], second: Sequence[str]
) -> BattleSpec:
    """Samples a battle between a team from `first` and a team from `second`."""
    open_sheets = rng.random() < config.open_team_sheets
    teams = rng.choice(first), rng.choice(second)
    return BattleSpec(config.base_format, teams, rng.getrandbits(53), open_sheets)


def draw_training_battle(
    config: Config,
    rng: random.Random,
    teams: TeamLibrary,
    iteration: int = 0,
    first_teams: Sequence[str] | None = None,
) -> BattleSpec:
    """Samples a battle using the config's team shares and `team_sampler`.

    If `first_teams` is given, the first side's team comes from it.
    """
    first, second = (_team_list(config, rng, teams, iteration) for _ in range(2))
    spec = draw_battle(config, rng, first_teams or first, second)
    if name := config.team_sampler:
        return replace(spec, teams=_users_pair(name, first_teams or first, second, rng, iteration))
    return spec


def _team_list(config: Config, rng: random.Random, teams: TeamLibrary, iteration: int) -> list[str]:
    if config.team_mutation and rng.random() < config.team_mutation:
        return teams.variants(iteration)
    if teams.realistic_share and rng.random() < teams.realistic_share:
        return teams.realistic(iteration)
    return teams.training


def _users_pair(
    name: str, first: Sequence[str], second: Sequence[str], rng: random.Random, iteration: int
) -> tuple[str, str]:
    match plug_ins.load_function(name)(list(first), list(second), rng, iteration):
        case (one, other) if one in first and other in second:
            return one, other
        case answer:
            raise UserError(f"{name} should give one team from each list, not {answer!r:.200}.")
