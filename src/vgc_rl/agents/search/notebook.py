"""What a side has learned of its foe in one battle: its sets, its lineup and its style."""

from typing import Self

from vgc_rl.agents.search.determinization import Beliefs
from vgc_rl.agents.search.evidence import Evidence
from vgc_rl.agents.search.forecast import ANY_FOE, Forecast, Intent
from vgc_rl.agents.search.scenarios import Situation
from vgc_rl.agents.seat import Seat, Step
from vgc_rl.battle.beliefs import known_set
from vgc_rl.battle.choices import legal_choices
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.battle.tracker.line import Line
from vgc_rl.teams.usage import Moveset, Usage

CHANGE_OF_STYLE = 0.03
"""The chance, at each choice, that the foe's style is redrawn from the prior."""


class Notebook:
    def __init__(self, seat: Seat) -> None:
        self.styles, self.evidence = ANY_FOE, Evidence()
        self._recalled: dict[int, Moveset] = {}
        if seat.game_before:
            earlier = Notebook.of(seat.game_before)
            self.styles, self.evidence = earlier.styles, earlier.evidence
            self._recalled = earlier._sets_seen()
        self._state = BattleState(seat.dex, seat.role)
        self._shown = BattleState(seat.dex, "p1" if seat.role == "p2" else "p2")
        """The foe's view of the battle, tracked from our lines without our requests."""
        self._steps_read = 0
        self._backs: dict[frozenset[int], float] = {}
        self.expect(None)

    @classmethod
    def of(cls, seat: Seat) -> Self:
        """Returns the seat's notebook, created if need be and updated to its latest step."""
        notebook: Self = seat.memory or cls(seat)
        seat.memory = notebook
        for number, step in enumerate(seat.steps[notebook._steps_read :], notebook._steps_read):
            if number:
                notebook._note_aims(seat.steps[number - 1])
            track(notebook._shown, step.lines)
            for text in step.lines:
                notebook.evidence.read(notebook._state, text)
                notebook._watch(text)
            track(notebook._state, (), step.request)
        notebook._steps_read = len(seat.steps)
        return notebook

    def situation(self, usage: Usage) -> Situation:
        beliefs = Beliefs(self._state, usage, self.evidence, self._backs, self._recalled)
        return Situation(beliefs, self._shown, self.styles)

    def expect(self, forecast: Forecast | None) -> None:
        """Sets the forecast of the foe's current choice, to compare with what it then does."""
        self._forecast, self._has_turn_begun = forecast, False
        self._acts: list[Intent | None] = [None, None]

    def _note_aims(self, answered: Step) -> None:
        """Records our chosen targets, since a charging move's line hides its target."""
        if answered.request and (action := answered.action) and "active" in answered.request:
            for slot, options in enumerate(legal_choices(answered.request).slots):
                mon = self._state.mine.party[slot]
                mon.aim = options[(action.first, action.second)[slot]].target or mon.aim

    def _watch(self, text: str) -> None:
        """Records what an already tracked line reveals of the foe's choice."""
        if not (self._forecast and text.startswith("|")):
            return
        line, state = Line(text.split("|")), self._state
        if line.kind in ("upkeep", "turn"):
            self._learn(self._forecast)
        elif line.kind in ("move", "switch") and not line.source:
            self._has_turn_begun |= line.kind == "move"
            ident, slot = line.args[0], int(line.args[0][2] == "b")
            if state.side(ident) is state.mine or self._acts[slot]:
                return
            if line.kind == "move":
                aim = line.args[2][:3] if len(line.args) > 2 else ""
                target = {f"{state.role}a": 1, f"{state.role}b": 2}.get(aim, 0)
                self._acts[slot] = Intent(state.move, target)
            elif not self._has_turn_begun:
                self._acts[slot] = Intent(members=frozenset({state.find(ident).index}))

    def _learn(self, forecast: Forecast) -> None:
        acts = self._acts
        if "teamPreview" in self._state.request:
            leads = Intent(members=frozenset(n for act in acts if act for n in act.members))
            self._backs, acts = forecast.backs(leads, self.styles), [leads, None]
        chances = self.styles * forecast.likelihoods(acts)
        self.styles = (1 - CHANGE_OF_STYLE) * chances / chances.sum() + CHANGE_OF_STYLE * ANY_FOE
        self.expect(None)

    def _sets_seen(self) -> dict[int, Moveset]:
        """Returns the foe's abilities and moves revealed in this game and earlier ones."""
        seen = {}
        for mon in self._state.foe.team:
            now, before = known_set(mon), self._recalled.get(mon.index, Moveset())
            moves = before.moves if mon.transformed else now.moves + before.moves
            seen[mon.index] = Moveset(ability=now.ability or before.ability, moves=moves)
        return seen
