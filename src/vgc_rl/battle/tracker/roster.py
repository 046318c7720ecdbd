"""Tracks positions and formes: preview, sheets, switches, faints and gimmicks."""

from typing import Final

from vgc_rl.battle.state import BattleState, Pokemon, Side
from vgc_rl.battle.stats import stats_of
from vgc_rl.battle.tracker import illusion
from vgc_rl.battle.tracker.line import Handler, Line, effect_id, read_details, read_health
from vgc_rl.config import to_id
from vgc_rl.showdown.dex import Species

CROWNED_MOVE_PP: Final = 8
_CROWNED_MOVES: Final = {"zaciancrowned": "behemothblade", "zamazentacrowned": "behemothbash"}
_HEALS_ON_SWITCH: Final = frozenset({"regenerator", "naturalcure"})
_CRIT_VOLATILES: Final = ("dragoncheer", "focusenergy", "laserfocus")


def member(side: Side, species: Species) -> Pokemon:
    """The team member of that species, whatever its forme. Species Clause makes it unique."""
    for mon in side.team:
        if mon.base.number == species.number:
            return mon
    raise LookupError(f"{species.name} was not shown at preview")


def change_base(mon: Pokemon, species: Species) -> None:
    mon.base = species
    mon.take_forme(species)
    if "ironhead" in mon.pp and (move := _CROWNED_MOVES.get(species.id)):
        mon.pp = {(move if known == "ironhead" else known): pp for known, pp in mon.pp.items()}
        mon.pp[move] = CROWNED_MOVE_PP
    if len(species.abilities) == 1:
        mon.ability = mon.base_ability = species.abilities[0]
        mon.ability_replaced = False


def _poke(state: BattleState, line: Line) -> None:
    side = state.side(line.args[0])
    species, level, _ = read_details(state.dex, line.args[1])
    mon = Pokemon(len(side.team), species, level)
    mon.gender = next((part for part in line.args[1].split(", ") if part in ("M", "F")), "")
    change_base(mon, species)
    side.team.append(mon)


def _show_team(state: BattleState, line: Line) -> None:
    side = state.side(line.args[0])
    side.open_sheet = True
    for packed in "|".join(line.args[1:]).split("]"):
        name, species_name, item, ability, moves, nature, *_, extras = packed.split("|")
        species = state.dex.species[to_id(species_name or name)]
        mon = member(side, species)
        change_base(mon, species)
        mon.item, mon.nature = to_id(item), to_id(nature) or None
        mon.ability = mon.base_ability = mon.first_ability = to_id(ability)
        mon.pp = {move: state.dex.moves[move].pp for move in map(to_id, moves.split(","))}
        mon.moves_known = True
        if extras.count(",") == 5 and not state.dex.is_champions:
            mon.tera_type = extras.rpartition(",")[2] or None


def _team_preview(state: BattleState, line: Line) -> None:
    for side in (state.mine, state.foe):
        side.size = min(len(side.team), int(line.args[0]) if line.args else len(side.team))


def _switch(state: BattleState, line: Line) -> None:
    ident, details, health = line.args[:3]
    side, slot = state.side(ident), int(ident[2] == "b")
    species, _, tera_type = read_details(state.dex, details)
    boosts: dict[str, int] = {}
    volatiles: dict[str, int] = {}
    perish_count, captors = 0, {}
    if leaving := side.active[slot]:
        cause = effect_id(line.source)
        if cause == "batonpass":
            boosts, perish_count, captors = leaving.boosts, leaving.perish_count, leaving.captors
            passed = leaving.volatiles.keys() - state.dex.unpassable
            volatiles = {v: turn for v, turn in leaving.volatiles.items() if v in passed}
        elif cause == "shedtail":
            volatiles = {"substitute": state.turn}
        _rest(state, leaving)
        _leave(state, leaving)
    side.active[slot] = None

    name = ident.partition(": ")[2]
    if (mon := illusion.enter_as_transformed(side, slot, species, name)) is None:
        shown = member(side, species)
        mon = illusion.enter(state.dex, side, slot, shown, name, health)
        if mon is shown and mon.base is not species:
            change_base(mon, species)
    read_health(mon, health)
    mon.boosts, mon.volatiles, mon.captors = boosts, volatiles, captors
    mon.perish_count = perish_count
    mon.terastallized = bool(tera_type)
    mon.tera_type = tera_type or mon.tera_type
    if sum(bool(other.brought) for other in side.team) == side.size:
        for other in side.team:
            other.brought = bool(other.brought)


def _rest(state: BattleState, mon: Pokemon) -> None:
    """Applies Regenerator and Natural Cure on switching out. Only Champions announces them."""
    ability = state.working_ability(mon)
    if mon.ability is None:
        could_heal = mon.ability_replaced or not _HEALS_ON_SWITCH.isdisjoint(mon.species.abilities)
        mon.may_have_recovered = could_heal and mon.hp > 0 and not state.dex.is_champions
    elif ability == "regenerator" and mon.hp and not state.dex.is_champions:
        mon.hp = min(1.0, mon.hp + 1 / 3)
    elif ability == "naturalcure":
        mon.status = ""


def _leave(state: BattleState, mon: Pokemon) -> None:
    mon.leave_field()
    if state.dex.is_champions:
        mon.times_hit = 0
    if mon.status == "tox":
        mon.status_turns = 0
    for other in state.standing():
        for volatile in ("trapped", "commanding"):
            if other.captors.get(volatile) is mon:
                other.volatiles.pop(volatile, None)


def _faint(state: BattleState, line: Line) -> None:
    mon = state.find(line.args[0])
    mon.hp, mon.status, mon.terastallized = 0.0, "", False
    _leave(state, mon)
    state.side(line.args[0]).faints += 1


def _swap(state: BattleState, line: Line) -> None:
    side = state.side(line.args[0])
    if side.active[int(line.args[1])] is not state.find(line.args[0]):
        side.active.reverse()


def _replace(state: BattleState, line: Line) -> None:
    ident = line.args[0]
    side = state.side(ident)
    real = member(side, read_details(state.dex, line.args[1])[0])
    real.name = ident.partition(": ")[2]
    illusion.unmask(state.dex, side, int(ident[2] == "b"), real)


def _details_change(state: BattleState, line: Line) -> None:
    species = read_details(state.dex, line.args[1])[0]
    mon = member(state.side(line.args[0]), species)
    illusion.rule_out(state, line.args[0])
    _carry_stats(state, mon, species)
    change_base(mon, species)
    if not mon.hp and len(species.abilities) > 1:  # Fainting undid a Mega or a Tera forme.
        mon.ability = mon.base_ability = mon.first_ability


def _forme_change(state: BattleState, line: Line) -> None:
    mon, species = state.find(line.args[0]), state.dex.species[to_id(line.args[1])]
    _carry_stats(state, mon, species)
    mon.take_forme(species)


def _carry_stats(state: BattleState, mon: Pokemon, forme: Species) -> None:
    """Updates known stats for a new forme, as Transform may copy them before the next request."""
    if mon.stats and not mon.transformed:
        mon.altered_stats = {}
        mon.stats = stats_of(state.dex, mon, forme)


def _mega(state: BattleState, line: Line) -> None:
    state.side(line.args[0]).gimmick_used = True
    state.find(line.args[0]).item = to_id(line.args[2])


def _terastallize(state: BattleState, line: Line) -> None:
    state.side(line.args[0]).gimmick_used = True
    mon = state.find(line.args[0])
    mon.terastallized, mon.tera_type, mon.added_type = True, line.args[1], ""
    if mon.species.id == "morpekohangry" and not mon.transformed:  # Permanent until it faints.
        mon.base = mon.species


def _transform(state: BattleState, line: Line) -> None:
    for ident in line.args[:2]:
        illusion.rule_out(state, ident)
    mon, model = state.find(line.args[0]), state.find(line.args[1])
    mon.restore_moves()
    mon.take_forme(model.species)
    mon.transformed, mon.times_hit = True, model.times_hit
    mon.types, mon.added_type, mon.boosts = model.types, model.added_type, dict(model.boosts)
    mon.altered_stats = {s: value for s, value in stats_of(state.dex, model).items() if s != "hp"}
    mon.replace_ability(model.ability)
    mon.own_moves = (mon.pp, mon.moves_known)
    mon.pp = {move: state.dex.full_pp(move, transformed=True) for move in model.pp}
    mon.moves_known = model.moves_known
    copy_crit_volatiles(model, mon)


def copy_crit_volatiles(model: Pokemon, mon: Pokemon) -> None:
    for volatile in _CRIT_VOLATILES:
        mon.volatiles.pop(volatile, None)
        if volatile in model.volatiles:
            mon.volatiles[volatile] = model.volatiles[volatile]


HANDLERS: Final[dict[str, Handler]] = {
    "poke": _poke,
    "showteam": _show_team,
    "teampreview": _team_preview,
    "switch": _switch,
    "drag": _switch,
    "faint": _faint,
    "swap": _swap,
    "replace": _replace,
    "detailschange": _details_change,
    "-formechange": _forme_change,
    "-mega": _mega,
    "-terastallize": _terastallize,
    "-transform": _transform,
}
