"""Speed and damage tables for one matchup: who is faster, and each Pokémon's hardest hits."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from vgc_rl.teambuilding.calculator import (
    EMPTY_FIELD,
    Calculator,
    Combatant,
    Field,
    Hit,
    Profile,
    describe_stages,
    has_own_stats,
)
from vgc_rl.teams.packed import PackedSet


class Speed(NamedTuple):
    pokemon: str
    is_mine: bool
    speed: int
    tailwind: int
    trick_room: int
    """Its place in the order under Trick Room, from 1."""
    by_field: dict[str, int]
    """Its Speed in each weather or terrain that either team sets."""


class Damage(NamedTuple):
    attacker: str
    is_mine: bool
    move: str
    target: str
    low: float
    high: float
    """`low` and `high` are the damage range, as fractions of the target's HP."""
    hp: tuple[int, int]
    target_hp: int
    hits: tuple[int, int]
    ko_chance: float | None
    conditions: list[str]


class MatchupSheet(NamedTuple):
    speeds: list[Speed]
    """The fastest first."""
    damage: list[Damage]
    """Each Pokémon's hardest hit on each opposing Pokémon, on an empty field. Ours come first."""
    damage_by_field: dict[str, list[Damage]]
    """For each weather or terrain that either team sets, the hits that differ from `damage`."""


def matchup_sheet(
    calculator: Calculator, mine: Sequence[PackedSet], theirs: Sequence[PackedSet]
) -> MatchupSheet:
    mine, theirs = (list(filter(has_own_stats, team)) for team in (mine, theirs))
    fighters = [[Combatant(member) for member in team] for team in (mine, theirs)]
    profiles = calculator.profiles(itertools.chain(*fighters))
    set_up = {each for profile in profiles for each in (*profile.by_ability, *profile.by_moves)}
    fields = {field.describe()[0]: field for field in map(Field.of, sorted(set_up))}
    left_out = {member: _left_out(calculator, member) for member in (*mine, *theirs)}

    def damage_on(field: Field) -> list[Damage]:
        rows = [
            _row(hit, is_mine, left_out)
            for is_mine, sides in ((True, fighters), (False, fighters[::-1]))
            for hit in calculator.hardest_hits(itertools.product(sides[0], sides[1]), field)
        ]
        return sorted(rows, key=lambda row: (not row.is_mine, -(row.ko_chance or 0), -row.high))

    damage = damage_on(EMPTY_FIELD)
    usual = {_outcome(row) for row in damage}
    by_field = {
        name: [row for row in damage_on(field) if _outcome(row) not in usual]
        for name, field in fields.items()
    }
    return MatchupSheet(_speeds(calculator, mine, theirs, profiles, fields), damage, by_field)


def _speeds(
    calculator: Calculator,
    mine: Sequence[PackedSet],
    theirs: Sequence[PackedSet],
    plain: list[Profile],
    fields: dict[str, Field],
) -> list[Speed]:
    everyone = [Combatant(member) for member in (*mine, *theirs)]
    doubled = calculator.profiles(
        Combatant(each.member, effects=("tailwind",)) for each in everyone
    )
    by_field = {name: calculator.profiles(everyone, field) for name, field in fields.items()}
    rows = [
        Speed(
            profile.name,
            n < len(mine),
            profile.speed,
            doubled[n].speed,
            1 + sum(other.speed < profile.speed for other in plain),
            {name: profiles[n].speed for name, profiles in by_field.items()},
        )
        for n, profile in enumerate(plain)
    ]
    return sorted(rows, key=lambda row: -row.speed)


def _left_out(calculator: Calculator, member: PackedSet) -> list[str]:
    """Lists the entry stat stages and status orb that it has in battle but the table ignores."""
    usual = calculator.settled(Combatant(member))
    orb = [calculator.dex.names[member.item]] if usual.status else []
    return [*describe_stages(usual.stages), *orb]


def _row(hit: Hit, is_mine: bool, left_out: dict[PackedSet, list[str]]) -> Damage:
    (attacker, target), (low, high), conditions = hit.names, hit.shares, hit.conditions()
    for name, each in ((attacker, hit.attack.attacker), (target, hit.attack.defender)):
        conditions += [f"before {name}'s {part}" for part in left_out[each.member]]
    figures = hit.damage, hit.max_hp, hit.hits, hit.ko_chance
    return Damage(attacker, is_mine, hit.move, target, low, high, *figures, conditions)


def _outcome(row: Damage) -> tuple[object, ...]:
    return row.is_mine, row.attacker, row.move, row.target, row.hp
