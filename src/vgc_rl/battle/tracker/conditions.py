"""Tracks each Pokémon's status, boosts and volatile effects."""

from typing import Final

from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.stats import stats_of
from vgc_rl.battle.tracker import illusion, possessions
from vgc_rl.battle.tracker.actions import spend_pp
from vgc_rl.battle.tracker.line import Handler, Line, effect_id
from vgc_rl.battle.tracker.roster import copy_crit_volatiles
from vgc_rl.config import to_id
from vgc_rl.showdown.dex import BOOSTS

SINGLE_TURN: Final = (
    "protect",
    "endure",
    "helpinghand",
    "followme",
    "ragepowder",
    "roost",
    "electrify",
)

_PARADOX: Final = ("protosynthesis", "quarkdrive")
_DELAYED_ATTACKS: Final = ("futuresight", "doomdesire")
_TIMED_BY_MOVES: Final = ("disable", "encore", "taunt")
"""Volatiles that last a turn longer if the target has already moved this turn."""
_SPLIT_STATS: Final = {"powersplit": ("atk", "spa"), "guardsplit": ("def", "spd")}


def _status(state: BattleState, line: Line) -> None:
    mon = state.find(line.args[0])
    mon.status, mon.status_turns = line.args[1] if line.kind == "-status" else "", 0


def _boost(state: BattleState, line: Line) -> None:
    mon, stat, amount = state.find(line.args[0]), line.args[1], int(line.args[2])
    if line.kind != "-setboost":
        amount = mon.boosts.get(stat, 0) + (amount if line.kind == "-boost" else -amount)
    mon.boosts[stat] = max(-6, min(6, amount))


def _reshape_boosts(state: BattleState, line: Line) -> None:
    mon = state.find(line.args[0])
    reshape = {
        "-clearboost": lambda stage: 0,
        "-clearnegativeboost": lambda stage: max(stage, 0),
        "-clearpositiveboost": lambda stage: min(stage, 0),
        "-invertboost": lambda stage: -stage,
    }[line.kind]
    mon.boosts = {stat: reshape(stage) for stat, stage in mon.boosts.items()}


def _clear_all_boosts(state: BattleState, line: Line) -> None:
    for mon in state.standing():
        mon.boosts = {}


def _copy_boosts(state: BattleState, line: Line) -> None:
    mon, model = state.find(line.args[0]), state.find(line.args[1])
    mon.boosts = dict(model.boosts)
    copy_crit_volatiles(model, mon)


def _swap_boosts(state: BattleState, line: Line) -> None:
    one, other = state.find(line.args[0]).boosts, state.find(line.args[1]).boosts
    for stat in line.args[2].split(", ") if len(line.args) > 2 else BOOSTS:
        one[stat], other[stat] = other.get(stat, 0), one.get(stat, 0)


def _start(state: BattleState, line: Line) -> None:
    mon, effect = state.find(line.args[0]), effect_id(line.args[1])
    if line.args[1].startswith("ability: "):
        mon.reveal_ability(effect)
    if effect == "typechange":
        _change_types(state, mon, line)
    elif effect == "typeadd":
        mon.added_type = line.args[2]
    elif effect == "mimic":
        _mimic(state, mon, to_id(line.args[2]))
    elif effect.startswith("perish"):
        mon.volatiles.setdefault("perishsong", state.turn)
        mon.perish_count = int(effect[-1])
    elif effect.startswith(_PARADOX):
        mon.volatiles[effect[:-3]], mon.paradox_stat = state.turn, effect[-3:]
    elif effect not in _DELAYED_ATTACKS:
        mon.volatiles[effect if effect.startswith("fallen") else effect.rstrip("123")] = state.turn
        if effect in _TIMED_BY_MOVES and mon.acted_turn == state.turn and mon is not state.mover:
            mon.volatiles[effect] += 1
        if effect == "powertrick":
            _swap_attack_and_defence(state, mon)
        elif effect.startswith("stockpile"):
            mon.stockpiles = int(effect[-1])
        elif effect == "disable":
            mon.disabled_move = to_id(line.args[2])
        elif effect in ("attract", "leechseed"):
            if source := state.find(line.tags["of"]) if "of" in line.tags else state.mover:
                mon.captors[effect] = source
        elif effect == "smackdown":
            _bring_down(mon)


def _bring_down(mon: Pokemon) -> None:
    mon.volatiles.pop("magnetrise", None)
    if mon.last_move in ("fly", "bounce"):
        mon.volatiles.pop("twoturnmove", None)


def _change_types(state: BattleState, mon: Pokemon, line: Line) -> None:
    if "silent" in line.tags and illusion.illusionist(state.side(line.args[0])):
        return  # These may be the types of a disguise.
    if mon.terastallized:
        return  # Double Shock and Burn Up announce the Tera type, and change nothing.
    if len(line.args) > 2:
        mon.types, mon.added_type = tuple(line.args[2].split("/")), ""
    else:  # Reflect Type names whom it copied, not the types.
        model = state.find(line.tags["of"])
        types = model.current_types if model.terastallized else model.types
        mon.types = tuple(t for t in types if t != "???") or ("Normal",)
        mon.added_type = model.added_type
    if effect_id(line.source) in ("protean", "libero"):
        mon.volatiles["protean"] = state.turn


def _mimic(state: BattleState, mon: Pokemon, copied: str) -> None:
    mon.own_moves = mon.own_moves or (mon.pp, mon.moves_known)
    mon.pp = {(copied if move == "mimic" else move): pp for move, pp in mon.pp.items()}
    mon.pp[copied] = state.dex.moves[copied].base_pp


def _swap_attack_and_defence(state: BattleState, mon: Pokemon) -> None:
    stats = stats_of(state.dex, mon)
    mon.altered_stats |= {"atk": stats["def"], "def": stats["atk"]}


def _end(state: BattleState, line: Line) -> None:
    mon, effect = state.find(line.args[0]), effect_id(line.args[1])
    if "partiallytrapped" in line.tags and effect != "octolock":
        effect = "partiallytrapped"
    elif effect in _PARADOX:
        mon.paradox_stat = ""
    elif effect == "powertrick":
        _swap_attack_and_defence(state, mon)
    elif effect == "stockpile":
        mon.stockpiles = 0
    elif effect == "typechange":
        mon.types = mon.species.types
    elif effect in _DELAYED_ATTACKS:
        state.mover, state.turn_is_ending = None, True
    mon.volatiles.pop(effect, None)


def _single_turn(state: BattleState, line: Line) -> None:
    mon, effect = state.find(line.args[0]), effect_id(line.args[1])
    if effect in ("protect", "endure"):
        mon.extend_protect_streak(state.turn)
    if effect in SINGLE_TURN or line.kind == "-singlemove":
        mon.volatiles[effect] = state.turn


def _activate(state: BattleState, line: Line) -> None:
    if not line.args[0]:
        return
    mon, effect = state.find(line.args[0]), effect_id(line.args[1])
    other = state.find(line.tags["of"]) if line.tags.get("of") else state.mover
    possessions.activate(state, line, mon, other)
    if other is None:
        return
    move = state.dex.moves.get(effect) if line.args[1].startswith("move: ") else None
    if effect == "trapped" or (move and move.volatile == "partiallytrapped"):
        volatile = "partiallytrapped" if move else "trapped"
        captor = state.struck if other is mon else other  # Jaw Lock holds its user too.
        mon.volatiles[volatile], mon.captors[volatile] = state.turn, captor or other
    elif effect == "commander":
        mon.volatiles["commanding"] = other.volatiles["commanded"] = state.turn
        mon.captors["commanding"] = other
    elif effect in ("spite", "eeriespell"):
        spend_pp(state, mon, to_id(line.args[2]), int(line.args[3]))
    elif effect == "leppaberry" and (restored := to_id(line.args[2])) in mon.pp:
        gain = 20 if state.working_ability(mon) == "ripen" else 10
        mon.pp[restored] = min(
            mon.pp[restored] + gain, state.dex.full_pp(restored, mon.transformed)
        )
    elif effect == "feint" or "broken" in line.tags:
        mon.volatiles.pop("protect", None)
        mon.protect_streak = 0
    elif effect == "gravity":
        _bring_down(mon)
    elif effect == "speedswap" or effect in _SPLIT_STATS:
        _share_stats(state, effect, mon, other)


def _share_stats(state: BattleState, move: str, user: Pokemon, target: Pokemon) -> None:
    ours, theirs = stats_of(state.dex, user), stats_of(state.dex, target)
    if move == "speedswap":
        user.altered_stats["spe"], target.altered_stats["spe"] = theirs["spe"], ours["spe"]
    for stat in _SPLIT_STATS.get(move, ()):
        user.altered_stats[stat] = target.altered_stats[stat] = (ours[stat] + theirs[stat]) // 2


HANDLERS: Final[dict[str, Handler]] = {
    "-status": _status,
    "-curestatus": _status,
    "-boost": _boost,
    "-unboost": _boost,
    "-setboost": _boost,
    "-clearboost": _reshape_boosts,
    "-clearnegativeboost": _reshape_boosts,
    "-clearpositiveboost": _reshape_boosts,
    "-invertboost": _reshape_boosts,
    "-clearallboost": _clear_all_boosts,
    "-copyboost": _copy_boosts,
    "-swapboost": _swap_boosts,
    "-start": _start,
    "-end": _end,
    "-singleturn": _single_turn,
    "-singlemove": _single_turn,
    "-activate": _activate,
}
