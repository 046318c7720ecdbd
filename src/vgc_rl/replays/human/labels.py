"""What a turn's lines show of the choices that a player made for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from vgc_rl.battle.choices import Kind, Option
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker.line import Line, effect_id, read_details
from vgc_rl.config import to_id
from vgc_rl.rules.abilities import ABILITIES
from vgc_rl.rules.moves import REDIRECTING
from vgc_rl.showdown.dex import Move

_ANY_PRIORITY = 99
_CANCELLING = ("ejectpack", "emergencyexit", "wimpout", "commander")
_DRAWING = {name for name, ability in ABILITIES.items() if ability.draws}
_REORDERING = ("afteryou", "quash", "instruct", "round", "firepledge", "grasspledge", "waterpledge")
_STRAYING = ("curse", "dragondarts", "expandingforce", "terastarstorm")


@dataclass
class Evidence:
    """What the log shows of one slot's choice. The default fits any move without the gimmick."""

    is_lost: bool = False
    """Whether the choice was cancelled so early that even a switch would not have been logged."""
    switched_to: int | None = None
    """The Pokédex number of the Pokémon that was switched in."""
    move: str = ""
    targets: tuple[int, ...] = ()
    """The targets that may have been chosen. Empty if any is possible."""
    gimmick: bool = False
    most_priority: int = _ANY_PRIORITY
    """The move's highest possible priority: with more, it would have run before being stopped."""
    was_locked: bool = False

    def fits(self, state: BattleState, option: Option) -> bool:
        if self.is_lost:
            return True
        if option.kind is Kind.SWITCH:
            return state.mine.party[option.members[0]].base.number == self.switched_to
        if self.switched_to is not None or option.gimmick != self.gimmick:
            return False
        if not self.move:
            move = state.dex.moves.get(option.move)
            return not move or move.priority <= self.most_priority
        aims_right = not (self.targets and option.target) or option.target in self.targets
        return option.move == self.move and aims_right


def evidence_in(state: BattleState, turn: Sequence[Line]) -> list[Evidence]:
    """Returns each slot's evidence, from the lines of the turn that `state` is about to begin."""
    return _TurnReader(state, turn).read()


class _TurnReader:
    """Collects `Evidence` from a turn's lines. A place is a field position, such as "p1a"."""

    def __init__(self, state: BattleState, lines: Sequence[Line]) -> None:
        self._dex, self._role, self._lines = state.dex, state.role, lines
        self._evidence = [Evidence(), Evidence()]
        self._waiting = {
            f"{state.role}{letter}": self._evidence[n] for n, letter in enumerate("ab")
        }
        """The evidence of our Pokémon that have yet to act, by their current places."""
        places = [f"{role}{letter}" for role in ("p1", "p2") for letter in "ab"]
        self._empty = {p for p in places if state.find(f"{p}: ") not in state.standing()}
        self._redirecting: set[str] = set()
        self._overridden: set[str] = set()
        """The places of Pokémon whose logged move may not be the chosen one (Encore, Dancer)."""
        self._instructed: set[str] = set()
        """The places of Pokémon that Instruct is about to make use an extra move."""
        self._switches_are_over = self._moves_have_begun = False
        self._is_in_order = self._places_are_kept = True

    def read(self) -> list[Evidence]:
        for number, line in enumerate(self._lines):
            if line.args:
                self._read(line, line.args[0][:3], number)
        for evidence in self._waiting.values():
            evidence.is_lost = not self._moves_have_begun
        return self._evidence

    def _read(self, line: Line, place: str, number: int) -> None:
        effect = effect_id(line.args[1]) if len(line.args) > 1 else ""
        if line.kind in ("switch", "drag"):
            self._empty.discard(place)
            self._redirecting.discard(place)
            if (evidence := self._waiting.pop(place, None)) and not self._switches_are_over:
                evidence.switched_to = read_details(self._dex, line.args[1])[0].number
        elif line.kind in ("-mega", "-terastallize"):
            self._switches_are_over = True
            if place in self._waiting:
                self._waiting[place].gimmick = True
        elif (line.kind, effect) == ("-singleturn", "instruct"):
            self._instructed.add(place)
        elif line.kind in ("move", "cant") and place in self._instructed:
            self._instructed.remove(place)
        elif line.kind == "move":
            self._move(line, place, self._dex.moves[effect], number)
        elif (line.kind == "cant" and "of" not in line.tags) or line.source == "confusion":
            self._switches_are_over = self._moves_have_begun = True
            evidence = self._waiting.pop(place, None)
            if evidence and line.kind == "cant" and place not in self._overridden:
                evidence.move = to_id(line.args[2]) if len(line.args) > 2 else ""
        elif line.kind == "faint":
            self._empty.add(place)
            self._waiting.pop(place, None)
        elif line.kind == "swap":
            self._swap(place[:2])
        elif line.kind == "-singleturn" and effect in REDIRECTING:
            self._redirecting.add(place)
        elif (line.kind, effect) in (("-start", "encore"), ("-activate", "dancer")):
            self._overridden.add(place)
            self._waiting.pop(place, None)
        elif effect in _CANCELLING and not self._moves_have_begun and place in self._waiting:
            self._waiting.pop(place).is_lost = True

    def _move(self, line: Line, place: str, move: Move, number: int) -> None:
        self._switches_are_over = self._moves_have_begun = True
        source = effect_id(line.source)
        if source == "lockedmove" and place in self._waiting:
            self._waiting.pop(place).was_locked = True
        if source and source not in _REORDERING:
            return
        evidence = self._waiting.pop(place, None)
        # Struggle takes the place of a move that has become impossible.
        is_chosen = place not in self._overridden and move.id != "struggle"
        if evidence and is_chosen:
            evidence.move, evidence.targets = move.id, self._targets(line, move, number)
        if is_chosen and self._is_in_order:
            for other in self._waiting.values():
                other.most_priority = min(other.most_priority, _most_priority(move))
        self._is_in_order &= move.id not in _REORDERING

    def _targets(self, line: Line, move: Move, number: int) -> tuple[int, ...]:
        target = line.args[2] if len(line.args) > 2 else ""
        for later in self._lines[number + 1 :]:
            if later.kind in ("move", "cant"):
                break
            if later.kind == "-activate" and effect_id("".join(later.args[1:2])) in _DRAWING:
                return ()
            if later.kind == "-anim" and not target:  # It had no need to charge.
                target = later.args[2]
        place = target[:3]
        if (
            not place.endswith(("a", "b"))
            or place in self._redirecting
            or not self._places_are_kept
            or move.id in _STRAYING
            or move.target == "adjacentAllyOrSelf"
            or line.tags.keys() & {"spread", "notarget"}
        ):
            return ()
        slot = "ab".index(place[2]) + 1
        if place.startswith(self._role):
            return (-slot,)
        # A move that is aimed at an empty place finds the other foe.
        return (1, 2) if any(p[:2] == place[:2] for p in self._empty) else (slot,)

    def _swap(self, role: str) -> None:
        other = {f"{role}a": f"{role}b", f"{role}b": f"{role}a"}
        self._waiting = {other.get(place, place): each for place, each in self._waiting.items()}
        self._overridden = {other.get(place, place) for place in self._overridden}
        self._places_are_kept = False


def _most_priority(move: Move) -> int:
    """Returns the move's highest priority with any ability (Triage, Prankster, Gale Wings)."""
    may_gain = move.category == "Status" or move.type == "Flying" or move.id == "grassyglide"
    return move.priority + (3 if "heal" in move.flags else may_gain)
