"""`vgc-rl teams spread`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli.options import ConfigFile, Json, Overrides
from vgc_rl.cli.spread_text import Row, benchmarks_text, describe_set, goals_text
from vgc_rl.config import load_config
from vgc_rl.errors import UserError
from vgc_rl.runtime.context import RunContext, open_context
from vgc_rl.showdown.dex import STATS
from vgc_rl.teambuilding import benchmarks
from vgc_rl.teambuilding.calculator import (
    Calculator,
    Combatant,
    Hit,
    describe_stages,
    require_own_stats,
)
from vgc_rl.teambuilding.goal_text import EXAMPLES, read_goals
from vgc_rl.teambuilding.goals import Goal
from vgc_rl.teambuilding.point_rules import PointRules
from vgc_rl.teambuilding.spread_search import SpreadSearch, cost
from vgc_rl.teambuilding.typical_sets import most_used
from vgc_rl.teams.files import as_pastes
from vgc_rl.teams.packed import PackedSet, place_of

MAX_GOALS = 12

app = typer.Typer()


@app.command()
def spread(
    path: Annotated[
        Path, typer.Argument(metavar="FILE", help="A file with one Pokémon's set, or a team.")
    ],
    goals: Annotated[
        list[str] | None,
        typer.Argument(metavar="[GOAL]...", help=f"Goals, each in quotes, such as {EXAMPLES}."),
    ] = None,
    pokemon: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The Pokémon to use, if the file has several."),
    ] = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Find the cheapest spread that meets your goals or, with none, rate the present one."""
    if goals and len(goals) > MAX_GOALS:
        raise UserError(f"Give at most {MAX_GOALS} goals.")
    with open_context(load_config(config, overrides or ())) as context:
        calculator, usage = Calculator(context.showdown, context.dex), context.teams.team_usage
        member = _member(context, path, pokemon)
        require_own_stats(member)
        if goals:
            found = _solve(calculator, member, read_goals(calculator, usage, member, goals))
        else:
            found = _rate(calculator, member, most_used(calculator, usage))
    text = goals_text if goals else benchmarks_text
    print(json.dumps(found) if as_json else text(found, PointRules.of(context.dex)))


def _member(context: RunContext, path: Path, name: str | None) -> PackedSet:
    dex, members = context.dex, context.teams.sets_in(path)
    if not name and len(members) > 1:
        example = dex.species[members[0].species].name
        raise UserError(f'{path} holds several Pokémon. Name one, as in --pokemon "{example}".')
    return members[place_of(dex, members, name) if name else 0]


def _solve(calculator: Calculator, member: PackedSet, goals: list[Goal]) -> Row:
    search, total = SpreadSearch(calculator, member, goals), PointRules.of(calculator.dex).total
    if solutions := [each for each in search.solutions() if cost(each) <= total]:
        return {
            "spreads": [_spread(each) for each in solutions],
            "set": as_pastes(calculator.showdown, [solutions[0].packed()])[0].rstrip(),
            "goals": [_standing(calculator, goal, solutions[0]) for goal in goals],
            "conflicts": [],
        }
    conflicts = []
    for numbers in search.conflicts():
        nearest = search.solutions(numbers) or [
            search.utmost(n) for n in numbers if not numbers[1:]
        ]
        conflicts.append({"goals": numbers, "nearest": _spread(nearest[0]) if nearest else None})
    return {
        "spreads": [],
        "set": None,
        "goals": [_standing(calculator, goal, search.utmost(n)) for n, goal in enumerate(goals)],
        "conflicts": conflicts,
    }


def _spread(member: PackedSet) -> Row:
    points = dict(zip(STATS, member.points, strict=True))
    named = {"nature": member.nature.capitalize(), "text": member.describe_spread()}
    return {**named, "points": points, "total": cost(member)}


def _standing(calculator: Calculator, goal: Goal, member: PackedSet) -> Row:
    row = {"goal": goal.text, "aim": goal.aim, "foe": describe_set(calculator, goal.foe.member)}
    row["spread"] = member.describe_spread()
    conditions = [
        f"{whose}: {part}"
        for whose, each in (("you", goal.mine), ("the foe", goal.foe))
        for part in (*each.describe(), *describe_stages(each.stages) * goal.is_about_speed)
    ]
    name = calculator.profiles([Combatant(member)])[0].name
    if name != calculator.dex.species[member.species].name:
        conditions.insert(0, f"you: {name}")
    if goal.is_about_speed:
        ours, theirs = goal.speeds(calculator, member)
        conditions += goal.field.describe()
        if theirs != (stat := calculator.profiles([goal.foe])[0].stats[-1]):
            conditions.append(f"the foe's own stat is {stat}")
        return row | {"speed": ours, "foe_speed": theirs, "conditions": conditions}
    hit = _hit(goal.hit(calculator, member))
    return row | hit | {"conditions": conditions + hit["conditions"]}


def _hit(hit: Hit) -> Row:
    (low, high), move = hit.shares, hit.move
    figures = {"low": low, "high": high, "hp": hit.damage, "target_hp": hit.max_hp}
    return {"move": move, **figures, "ko_chance": hit.ko_chance, "conditions": hit.conditions()}


def _rate(calculator: Calculator, member: PackedSet, foes: list[PackedSet]) -> Row:
    meetings = [benchmarks.meet(calculator, member, foe) for foe in foes]
    [profile] = calculator.profiles([Combatant(member)])
    return {
        "pokemon": describe_set(calculator, member),
        "stats": dict(zip(STATS, profile.stats, strict=True)),
        "foes": [
            {"name": each.name, "set": describe_set(calculator, each.foe.member)}
            | {"speed": each.speeds[0], "foe_speed": each.speeds[1]}
            | {"conditions": each.field.describe() + each.foe.describe()}
            | {"taken": each.taken and _hit(each.taken)}
            | {"dealt": each.dealt and _hit(each.dealt)}
            for each in meetings
        ],
        "thresholds": [
            {"goal": goal.text, "stat": stat, "points": points}
            for goal, stat, points in benchmarks.thresholds(calculator, member, meetings)
        ],
    }
