"""Formats spreads and damage for the terminal. A `Row` is a part of a command's JSON output."""

from typing import Any

from vgc_rl.cli.team_text import listed
from vgc_rl.teambuilding.calculator import Calculator, Combatant
from vgc_rl.teambuilding.point_rules import PointRules
from vgc_rl.teams.packed import STAT_NAMES, PackedSet

Row = dict[str, Any]

DAMAGE_NOTE = "Damage is from full HP, if the move hits, with no critical hit unless one is named."


def describe_set(calculator: Calculator, member: PackedSet) -> str:
    dex, [profile] = calculator.dex, calculator.profiles([Combatant(member)])
    item = dex.names[member.item] if member.item else "no item"
    return f"{profile.name} ({item}, {profile.ability}, {member.describe_spread()})"


def damage_text(row: Row) -> str:
    """Formats a damage range and its KO chance, such as "84.1-99.5%, no KO"."""
    chance = row["ko_chance"]
    odds = {0: "no KO", 1: "always a KO"}.get(chance, f"{100 * chance:.3g}% KO")
    return f"{100 * row['low']:.1f}-{row['high']:.1%}, {odds}"


def conditions_text(row: Row) -> str:
    return f" ({', '.join(row['conditions'])})" if row["conditions"] else ""


def goals_text(found: Row, rules: PointRules) -> str:
    goals, spreads = found["goals"], found["spreads"]
    if not spreads:
        reasons = (_conflict(each, goals, rules) for each in found["conflicts"])
        return "\n\n".join(["No spread meets these goals.", *reasons])
    title = (
        f"The cheapest spread of each nature that meets the goals, of {rules.total} {rules.unit}:"
    )
    table = [f"{row['total']:>5}  {row['text']}" for row in spreads]
    left = f"That leaves {rules.total - spreads[0]['total']} {rules.unit} to spend as you like."
    notes = [DAMAGE_NOTE] * any("move" in goal for goal in goals)
    parts = [
        [title, *table],
        ["With the first:", *map(_goal, goals), *notes],
        [found["set"]],
        [left],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts)


def _goal(row: Row) -> str:
    if "move" in row:
        figures = "{move} does {hp[0]}-{hp[1]} of {target_hp} HP, ".format(**row) + damage_text(row)
    else:
        figures = "Your Speed is {speed}, and its Speed is {foe_speed}".format(**row)
    return f"- {row['goal']}\n    The foe is {row['foe']}.\n    {figures}{conditions_text(row)}."


def _conflict(conflict: Row, goals: list[Row], rules: PointRules) -> str:
    rows, nearest = [goals[number] for number in conflict["goals"]], conflict["nearest"]
    named = listed([f'"{row["goal"]}"' for row in rows])
    if len(rows) == 1:
        return f"This goal is out of reach, even with {nearest['text']}:\n{_goal(rows[0])}"
    if not nearest:
        return f"{named} conflict: no one nature allows them together."
    return (
        f"{named} conflict: together they need {nearest['total']} {rules.unit}, and there are "
        f"{rules.total}. The cheapest is {nearest['text']}."
    )


def benchmarks_text(found: Row, rules: PointRules) -> str:
    stats = " / ".join(f"{value} {STAT_NAMES[stat]}" for stat, value in found["stats"].items())
    lines = [f"{found['pokemon']}: {stats}.\n"]
    lines.append("Against the most used Pokémon, with their commonest sets:\n")
    for foe in found["foes"]:
        lead = foe["speed"] - foe["foe_speed"]
        order = "slower than you" if lead > 0 else "faster than you" if lead else "a tie"
        lines += [foe["set"], f"  Speed    {foe['foe_speed']}, {order}{conditions_text(foe)}"]
        for label, hit in (("You hit", foe["dealt"]), ("It hits", foe["taken"])):
            text = f"{damage_text(hit)}: {hit['move']}{conditions_text(hit)}" if hit else "nothing"
            lines.append(f"  {label}  {text}")
    lines.append(f"\n{DAMAGE_NOTE}\n")
    if not found["thresholds"]:
        return "\n".join([*lines, f"No threshold is within {rules.nearby} {rules.unit}."])
    lines.append(f"Within {rules.nearby} {rules.unit}, which must come from another stat:")
    for row in found["thresholds"]:
        lines.append(f"{row['points']:>+4} {STAT_NAMES[row['stat']]:<3}  {row['goal']}")
    return "\n".join(lines)
