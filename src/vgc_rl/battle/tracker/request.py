"""Updates our own side from each request."""

from typing import Any

from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.stats import stats_of
from vgc_rl.battle.tracker import illusion
from vgc_rl.battle.tracker.line import read_details, read_health
from vgc_rl.battle.tracker.roster import member
from vgc_rl.showdown.simulator import Request


def read_request(state: BattleState, request: Request) -> None:
    state.request = request
    side, entries = state.mine, request["side"]["pokemon"]
    formes = [read_details(state.dex, entry["details"])[0] for entry in entries]
    side.party = [member(side, forme) for forme in formes]
    if not request.get("teamPreview"):
        for mon in side.team:
            mon.brought = mon in side.party
        for slot, mon in enumerate(side.party[:2]):
            illusion.unmask(state.dex, side, slot, mon)  # Even our own lines show the disguise.
    for place, mon in enumerate(side.party):
        if mon.base is not formes[place]:
            mon.base = formes[place]
            mon.take_forme(mon.base)
        _read_entry(state, mon, entries[place])
    for mon, active in zip(side.party, request.get("active", ()), strict=False):
        for move in active["moves"]:
            if "pp" in move:
                mon.pp[move["id"]] = move["pp"]


def _read_entry(state: BattleState, mon: Pokemon, entry: dict[str, Any]) -> None:
    mon.name = entry["ident"].partition(": ")[2]
    read_health(mon, entry["condition"])
    if mon.hp:
        maximum = entry["condition"].partition("/")[2].partition(" ")[0]
        mon.stats = entry["stats"] | {"hp": int(maximum)}
    elif mon.stats is None:  # It fainted before we joined, and "0 fnt" hides its maximum HP.
        mon.stats = stats_of(state.dex, mon) | entry["stats"]
    mon.item, mon.ability, mon.base_ability = entry["item"], entry["ability"], entry["baseAbility"]
    mon.tera_type = entry.get("teraType")
    mon.terastallized = bool(entry.get("terastallized"))
    if list(mon.pp) != entry["moves"]:
        mon.pp = {
            move: mon.pp.get(move, state.dex.full_pp(move, mon.transformed))
            for move in entry["moves"]
        }
    mon.moves_known = True
