"""Teams that Showdown makes up: random ones, and variants of given ones."""

from collections.abc import Sequence

from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import prng_seed


def generate_teams(showdown: Showdown, format_id: str, count: int, seed: int) -> list[str]:
    """Random legal teams, packed, drawn from whole learnsets."""
    teams: list[str] = showdown.call(
        "generateTeams", format=format_id, count=count, seed=prng_seed(seed)
    )
    return teams


def random_battle_teams(showdown: Showdown, format_id: str, seeds: Sequence[int]) -> list[str]:
    """A packed team for each seed, from a random format's own generator."""
    teams: list[str] = showdown.call(
        "randomBattleTeams", format=format_id, seeds=[*map(prng_seed, seeds)]
    )
    return teams


def mutate_teams(
    showdown: Showdown, format_id: str, teams: Sequence[str], count: int, seed: int
) -> list[str]:
    """Up to `count` distinct legal variants of packed `teams`, none of them among those."""
    variants: list[str] = showdown.call(
        "mutateTeams", format=format_id, teams=teams, count=count, seed=prng_seed(seed)
    )
    return variants
