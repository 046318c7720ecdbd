"""Writes a turn of a replay as a position file, which a user can edit to try variations."""

from collections.abc import Iterator, Mapping

from vgc_rl.agents.search.description import VOLATILE_TURNS
from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.coach.positions.position import (
    FAINTED,
    IN_THE_BACK,
    NOT_SEEN,
    ON_FIELD,
    VOLATILES,
    WEATHERS,
)
from vgc_rl.replays.human.reveals import RevealedTeam
from vgc_rl.reporting.board import effect_name
from vgc_rl.reporting.narration import STATS, STATUSES
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage import Moveset
from vgc_rl.teams.usage_tally import Member


def position_text(state: BattleState, shown: Side, mine: RevealedTeam, theirs: RevealedTeam) -> str:
    """Returns the position file's text, without guesses. `shown` is our side as the foe saw it."""
    lines = [
        f"Turn {state.turn}",
        *["Open sheets"] * bool(shown.open_sheet and state.foe.open_sheet),
    ]
    lines += [f"Field: {_timers(state.dex, state.turns_left)}"] * bool(state.turns_left)
    lines += ["", f"You: {_timers(state.dex, state.mine.conditions)}".strip()]
    for mon in _in_order(state.mine):
        unseen = IN_THE_BACK if mon.index in mine.entered else NOT_SEEN
        member, where = mine.members[mon.index], "" if shown.team[mon.index].brought else unseen
        if mon.item and member.moveset.item is not None:  # The item may have been swapped.
            member = member._replace(moveset=member.moveset._replace(item=mon.item))
        lines.append(_line(state, state.mine, mon, member, where))
    lines += ["", f"Foe: {_timers(state.dex, state.foe.conditions)}".strip()]
    for mon in _in_order(state.foe):
        moves = tuple(mon.own_moves[0] if mon.own_moves else mon.pp)
        moveset = Moveset(mon.item, mon.first_ability, mon.nature, mon.tera_type, moves)
        member = theirs.members[mon.index]._replace(moveset=moveset)
        lines.append(_line(state, state.foe, mon, member, "" if mon.brought else NOT_SEEN))
    return "\n".join([*lines, ""])


def _in_order(side: Side) -> list[Pokemon]:
    return list(dict.fromkeys([*side.standing(), *side.team]))


def _timers(dex: Dex, timers: Mapping[str, int]) -> str:
    return ", ".join(f"{WEATHERS.get(e) or effect_name(dex, e)} {n}" for e, n in timers.items())


def _line(state: BattleState, side: Side, mon: Pokemon, member: Member, where: str) -> str:
    dex, is_active = state.dex, mon in side.standing()
    facts = [where] if where else [*_condition(dex, mon)]
    facts += _history(state, mon) if is_active else ()
    is_item_gone = mon.item == "" and not where and bool(mon.lost_item or member.moveset.item)
    facts += _set(dex, member, is_item_gone and mon.hp > 0)
    unsaid = [effect_name(dex, v) for v in mon.volatiles if v not in (*VOLATILES, "perishsong")]
    unsaid += ["Transform"] * mon.transformed
    name = f"{ON_FIELD} " * is_active + dex.species[member.species].name
    note = f"  # Left out: {', '.join(unsaid)}" * bool(unsaid)
    return f"{name}: {', '.join(facts)}".removesuffix(": ") + note


def _condition(dex: Dex, mon: Pokemon) -> Iterator[str]:
    yield f"{max(0.01, mon.hp):.0%}" if mon.hp else FAINTED
    if mon.status:
        yield STATUSES[mon.status] + f" {mon.status_turns}" * bool(mon.status_turns)
    if mon.base.is_mega or mon.terastallized:
        yield "Mega" if dex.is_champions else "Terastallized"
    if mon.times_hit and "ragefist" in mon.pp:
        yield f"hit {mon.times_hit} times"


def _history(state: BattleState, mon: Pokemon) -> Iterator[str]:
    yield from (f"{STATS[stat]} {stage:+d}" for stat, stage in mon.boosts.items() if stage)
    move = state.dex.moves.get(mon.last_move) if mon.last_move in mon.pp else None
    if not mon.has_acted and state.turn > 1:
        yield "just in"
    elif (
        move
        and not mon.transformed
        and (mon.protect_streak or not move.protects or "encore" in mon.volatiles)
    ):
        yield f"last used {move.name}"
    for volatile in (each for each in mon.volatiles if each in VOLATILES):
        left = VOLATILE_TURNS.get(volatile, 0) - (state.turn - mon.volatiles[volatile])
        yield VOLATILES[volatile] + f" {max(1, left)}" * (volatile in ("encore", "taunt"))
    if "perishsong" in mon.volatiles:
        yield f"perish count {mon.perish_count}"


def _set(dex: Dex, member: Member, is_item_gone: bool) -> Iterator[str]:
    item, ability, nature, tera_type, moves = member.moveset
    if is_item_gone:
        yield f"{dex.names[item] if item else 'item'} used"
    elif item is not None:
        yield dex.names.get(item, "no item")
    if ability in dex.species[member.species].abilities:
        yield dex.names[ability]
    yield from (dex.moves[move].name for move in moves)
    yield from filter(None, [nature and nature.capitalize(), tera_type and f"Tera {tera_type}"])
    if member.points:
        yield f"spread {'/'.join(map(str, member.points))}"
