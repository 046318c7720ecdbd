"""Renders one side's view of a battle as Markdown, for a language model."""

from collections.abc import Iterator, Sequence

from vgc_rl.battle.view import Member, Team, View
from vgc_rl.reporting.narration import STATS, STATUSES
from vgc_rl.showdown.dex import Dex


def markdown(dex: Dex, view: View, news: Sequence[str]) -> str:
    lines = [f"# Turn {view.turn}" if view.turn else "# Team preview"]
    if news:
        lines += ["", "## What happened", *(f"- {sentence.strip()}" for sentence in news)]
    if view.field:
        lines += ["", "## Field", *(f"- {_named(dex, effect)}" for effect in view.field)]
    for title, team, place in (
        ("Your team", view.mine, "slot"),
        ("The foe's team", view.foe, "foe"),
    ):
        lines += ["", *_team(dex, title, team, place)]
    return "\n".join(lines)


def _team(dex: Dex, title: str, team: Team, place: str) -> Iterator[str]:
    yield f"## {title} ({team.size - team.fainted} of {team.size} left)"
    if team.conditions:
        yield f"On its side: {', '.join(_named(dex, name) for name in team.conditions)}."
    for member in sorted(team.members, key=lambda m: (m.slot is None, m.slot, not m.hp)):
        where = "" if member.slot is None else f" (active, {place} {member.slot + 1})"
        yield f"- **{member.species}**{where}: {_member(dex, member) if member.hp else 'fainted'}"
    if (unseen := team.size - len(team.members)) > 0:
        yield f"- {unseen} not yet revealed"


def _member(dex: Dex, member: Member) -> str:
    state = [
        "/".join(member.types),
        f"{max(member.hp, 0.01):.0%} HP",
        STATUSES.get(member.status, ""),
        *(f"{STATS[stat]} {stage:+d}" for stat, stage in member.boosts.items()),
        *(_named(dex, effect) for effect in member.effects),
    ]
    facts = {
        "Ability": dex.names.get(member.ability or ""),
        "Item": "none" if member.item == "" else dex.names.get(member.item or ""),
        "Tera type": member.tera_type,
        "Moves": ", ".join(_move(dex, move) for move in member.moves),
    }
    known = (f"\n  - {name}: {fact}" for name, fact in facts.items() if fact)
    return ", ".join(filter(None, state)) + "".join(known)


def _move(dex: Dex, move_id: str) -> str:
    if not (move := dex.moves.get(move_id)):
        return move_id
    power = f" {move.power}" if move.power else ""
    return f"{move.name} ({move.type}, {move.category.lower()}{power})"


def _named(dex: Dex, effect: str) -> str:
    return dex.moves[effect].name if effect in dex.moves else dex.names.get(effect, effect)
