"""What a whole game shows of each side's team."""

from dataclasses import dataclass, field

from vgc_rl.battle.beliefs import CHOICE_ITEMS
from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.battle.tracker import track
from vgc_rl.battle.tracker.line import Line, effect_id, read_details
from vgc_rl.battle.tracker.roster import member
from vgc_rl.config import to_id
from vgc_rl.replays.human.games import ROLES, Game
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage import Moveset
from vgc_rl.teams.usage_tally import Member, members_of
from vgc_rl.teams.written import MOVES

_SELF_ANNOUNCING = ("airballoon", "boosterenergy", "flameorb", "leftovers", "lifeorb", "toxicorb")
_TRADES = ("trick", "switcheroo")


@dataclass
class RevealedTeam:
    members: list[Member] = field(default_factory=list)
    """In the order of preview, with the sets that they began the battle with."""
    sheet: str = ""
    """The packed team sheet, or "" if it was closed."""
    entered: list[int] = field(default_factory=list)
    """The indices of the members seen on the field, in order of first appearance."""
    unlikely_items: list[set[str]] = field(default_factory=list)
    hidden_formes: list[int] = field(default_factory=list)
    """The indices of the members that were only ever seen as `Urshifu-*` or the like."""

    def sure_members(self) -> list[Member]:
        return [each for n, each in enumerate(self.members) if n not in self.hidden_formes]


def revealed_teams(dex: Dex, game: Game) -> list[RevealedTeam]:
    """Returns what the game revealed of each side's team."""
    watcher = _Watcher(dex)
    for text in game.lines:
        watcher.watch(text)
    return [watcher.team(role) for role in ROLES]


class _Watcher:
    """Records each Pokémon's starting set, since the tracker keeps only the current state."""

    def __init__(self, dex: Dex) -> None:
        self._state = BattleState(dex, ROLES[0])
        self._sheets: dict[str, str] = {}
        self._formes: dict[Pokemon, str] = {}
        self._first_items: dict[Pokemon, str | None] = {}
        self._veiled: list[Pokemon] = []
        self._traders: list[Pokemon] = []
        self._changed_move: set[Pokemon] = set()

    def watch(self, text: str) -> None:
        state, line = self._state, Line(text.split("|"))
        if line.kind == "showteam":
            self._sheets[line.args[0]] = text.split("|", 3)[3]
        elif line.kind in ("switch", "drag", "replace"):
            species = read_details(state.dex, line.args[1])[0]
            self._formes.setdefault(member(state.side(line.args[0]), species), species.id)
        elif line.kind == "-enditem":
            self._first_items.setdefault(state.find(line.args[0]), to_id(line.args[1]))
        elif line.kind == "-activate" and effect_id(line.args[1]) in _TRADES:
            self._traders = [state.find(line.args[0]), state.find(line.tags["of"])]
        elif line.kind == "-item" and line.source and effect_id(line.source) != "frisk":
            self._note_gift(line)
        track(state, [text])
        if line.kind == "poke" and "-*" in line.args[1]:
            self._veiled.append(state.side(line.args[0]).team[-1])
        elif line.kind == "move" and (mon := state.mover) and mon.first_move != mon.last_move:
            self._changed_move.add(mon)

    def _note_gift(self, line: Line) -> None:
        receiver = self._state.find(line.args[0])
        self._first_items.setdefault(receiver, receiver.item)
        if effect_id(line.source) in _TRADES:
            givers = [mon for mon in self._traders if mon is not receiver]
        else:
            givers = [self._state.find(line.tags["of"])] if "of" in line.tags else []
        for giver in givers:
            self._first_items[giver] = self._first_items.get(giver) or to_id(line.args[1])

    def team(self, role: str) -> RevealedTeam:
        dex, team = self._state.dex, self._state.side(role).team
        revealed = RevealedTeam(sheet=self._sheets.get(role, ""))
        listed = members_of(dex, revealed.sheet) if revealed.sheet else []
        by_number = {dex.species[listing.species].number: listing for listing in listed}
        revealed.entered = [mon.index for mon in self._formes if mon in team]
        for mon in team:
            revealed.members.append(by_number.get(mon.base.number) or self._member(mon))
            revealed.unlikely_items.append(self._unlikely_items(mon, revealed.members[-1].moveset))
            if mon in self._veiled and not listed and mon not in self._formes:
                revealed.hidden_formes.append(mon.index)
        return revealed

    def _member(self, mon: Pokemon) -> Member:
        species = self._state.dex.species[self._formes.get(mon, mon.base.id)]
        moveset = Moveset(
            self._first_items.get(mon, mon.item),
            species.abilities[0] if len(species.abilities) == 1 else mon.first_ability,
            tera_type=mon.tera_type,
            moves=tuple(mon.own_moves[0] if mon.own_moves else mon.pp)[:MOVES],
        )
        return Member(species.id, moveset)

    def _unlikely_items(self, mon: Pokemon, moveset: Moveset) -> set[str]:
        items = set(_SELF_ANNOUNCING if moveset.moves else ())
        if mon in self._changed_move:
            items.update(CHOICE_ITEMS)
        if any(self._state.dex.moves[move].category == "Status" for move in moveset.moves):
            items.add("assaultvest")
        return items
