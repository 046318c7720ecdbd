"""Turns a stated position into a minimal log, so that it can be handled like any replay."""

from collections.abc import Iterator, Sequence

from vgc_rl.agents.search.description import VOLATILE_TURNS
from vgc_rl.coach.positions.position import (
    FAINTED,
    ON_FIELD,
    WEATHERS,
    StatedPokemon,
    StatedPosition,
    StatedSide,
)
from vgc_rl.replays.human.decisions import BROUGHT, sheet_of
from vgc_rl.replays.human.games import ROLES
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage_tally import Member

PLAYERS = ("You", "Foe")


def as_log(dex: Dex, position: StatedPosition, teams: Sequence[list[Member]]) -> str:
    """Returns a log that ends at `position`. Each team starts with the stated Pokémon, in order."""
    by_role = dict(zip(ROLES, teams, strict=True))
    lines = [f"|player|{role}|{name}||" for role, name in zip(ROLES, PLAYERS, strict=True)]
    lines.append(f"|tier|{dex.format}")
    for role, team in by_role.items():
        lines += [f"|poke|{role}|{dex.species[member.species].name}, L50|" for member in team]
    lines.append(f"|teampreview|{BROUGHT}")
    if position.open_sheets:
        lines += [f"|showteam|{role}|{sheet_of(team)}" for role, team in by_role.items()]
    setup: list[str] = []
    for (role, team), side in zip(by_role.items(), position.sides, strict=True):
        setup += _side(dex, position.turn, role, side, team)
    for effect, left in position.effects.items():
        setup += [f"|{'-weather' if effect in WEATHERS else '-fieldstart'}|{effect}"]
        setup += [f"|-timer||{effect}|{left}"]
    silent = (f"{line}|[silent]" for line in setup)
    return "\n".join([*lines, "|start", *silent, f"|turn|{position.turn}"])


def _side(dex: Dex, turn: int, role: str, side: StatedSide, team: list[Member]) -> Iterator[str]:
    """Yields the lines that set up one side.

    Each Pokémon that has been seen switches in: the others through the first slot, and then the two
    that stay on the field.
    """
    seen = [index for index, mon in enumerate(side.pokemon) if mon.was_seen]
    active = [index for index in seen if side.pokemon[index].where == ON_FIELD]
    active += [index for index in seen if side.pokemon[index].where == FAINTED][: 2 - len(active)]
    places = {index: "a" for index in seen if index not in active} | dict(
        zip(active, "ab", strict=True)
    )
    for index, slot in places.items():
        yield from _entrance(dex, f"{role}{slot}", side.pokemon[index], team[index])
    for index in seen:
        facts = _facts(dex, turn, side.pokemon[index])
        yield from (f"|-stated|{role}|{index}|{fact}" for fact in facts)
    yield from (f"|-timer|{role}|{effect}|{left}" for effect, left in side.conditions.items())


def _entrance(dex: Dex, place: str, mon: StatedPokemon, member: Member) -> Iterator[str]:
    name, item = dex.species[member.species].name, member.moveset.item or ""
    ident = f"{place}: {name}"
    yield f"|switch|{ident}|{name}, L50|100/100"
    if mon.has_gimmick and dex.is_champions:
        mega = dex.species[dex.items[item].megas[member.species]]
        yield f"|detailschange|{ident}|{mega.name}, L50"
        yield f"|-mega|{ident}|{name}|{dex.names[item]}"
    elif mon.has_gimmick:
        yield f"|-terastallize|{ident}|{member.moveset.tera_type}"
    yield from (f"|-setboost|{ident}|{stat}|{stage}" for stat, stage in mon.boosts.items())
    if mon.where == FAINTED:
        yield f"|faint|{ident}"


def _facts(dex: Dex, turn: int, mon: StatedPokemon) -> Iterator[str]:
    if mon.where == FAINTED:
        return
    yield f"health|{mon.hp}/100 {mon.status}".strip()
    yield from (f"statusturns|{mon.status_turns}", f"timeshit|{mon.times_hit}")
    if mon.has_used_item:
        yield f"useditem|{int(mon.where == ON_FIELD)}"
    if mon.where == ON_FIELD and turn > 1 and not mon.is_just_in:
        yield "acted|1"
    if mon.last_move:
        yield from (f"move|{mon.last_move}", f"lastmove|{mon.last_move}")
        yield f"protects|{int(dex.moves[mon.last_move].protects)}"
    for volatile, left in mon.volatiles.items():
        age = VOLATILE_TURNS[volatile] - left if left and volatile in VOLATILE_TURNS else 1
        yield f"volatile|{volatile}|{turn - age}"
    if mon.perish_count:
        yield from (f"volatile|perishsong|{turn - 1}", f"perish|{mon.perish_count}")
