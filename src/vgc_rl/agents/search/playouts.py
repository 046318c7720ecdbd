"""Plays our choices in scenarios, and scores what comes of them."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from vgc_rl.agents.search.lookahead import Decision, Floats, Lookahead
from vgc_rl.agents.search.thinking import Thinking, finish
from vgc_rl.agents.seat import Step
from vgc_rl.battle.choices import is_choice_of_replacement, legal_choices
from vgc_rl.battle.copying import copy_state
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.battle.view import reward_for
from vgc_rl.showdown.lookahead import (
    Determinization,
    DeterminizationError,
    Trial,
    checked,
    start_trials,
)
from vgc_rl.showdown.process import Showdown, ShowdownCrashError
from vgc_rl.showdown.simulator import Request, Update, advance

MOST_REQUESTS_A_TURN = 20

_trial_ids = itertools.count(-1, -1)
"""Process-wide trial ids, since several searches may have trials in one Showdown at once."""


class Scenario(NamedTuple):
    """Everything but our own choice: a determinization, the foe's reply and the dice."""

    battle: Determinization
    foe: BattleState
    """The foe's view of `battle`."""
    reply: str | None
    dice: tuple[int, int]


@dataclass
class _Playout:
    roots: list[BattleState]
    """The starting states. Like `lines` and `answers`, indexed by side."""
    lines: list[list[str]] = field(default_factory=lambda: [[], []])
    answers: list[str | None] = field(default_factory=lambda: [None, None])

    def key(self, side: int) -> tuple[object, ...]:
        """Returns a cache key for that side's view. Playouts often coincide despite the dice."""
        return self.roots[side], *self.lines[side]

    def state(self, side: int, request: Request) -> BattleState:
        state = copy_state(self.roots[side])
        track(state, self.lines[side], request)
        return state


class Share(NamedTuple):
    """Playouts for another process, which tracks `steps` again since states do not pickle."""

    role: str
    steps: list[tuple[list[str], Request | None]]
    ours: Sequence[str]
    worlds: list[tuple[Determinization, Request]]
    """The determinizations, each with the foe's request."""
    scenarios: list[tuple[int, str | None, tuple[int, int]]]
    """For each scenario: its index into `worlds`, the reply and the dice."""
    turns: int

    def payoffs(self, lookahead: Lookahead) -> Floats:
        dex = lookahead.network.dex
        known = BattleState(dex, self.role)
        shown = BattleState(dex, "p1" if self.role == "p2" else "p2")
        for lines, request in self.steps:
            track(known, lines, request)
            track(shown, lines)
        worlds = [(battle, copy_state(shown)) for battle, _ in self.worlds]
        for (_, foe), (_, request) in zip(worlds, self.worlds, strict=True):
            track(foe, (), request)
        scenarios = [Scenario(*worlds[n], reply, dice) for n, reply, dice in self.scenarios]
        return finish(Playouts(lookahead, known).payoffs(self.ours, scenarios, self.turns))


class Helpers(Protocol):
    count: int

    def start(self, share: Share) -> Callable[[], Floats]:
        """Starts `share` on a helper. Returns a function that waits for its payoffs."""


class Playouts:
    """Runs playouts from one decision. After the first choices, the policy plays both sides."""

    def __init__(
        self,
        lookahead: Lookahead,
        known: BattleState,
        helpers: Helpers | None = None,
        steps: Sequence[Step] = (),
    ) -> None:
        """`helpers` need the `steps` that led to `known`."""
        self._lookahead, self._known, self._side = lookahead, known, int(known.role == "p2")
        self._helpers, self._steps = helpers, steps
        self.cores = 1 + (helpers.count if helpers else 0)
        self._values: dict[object, float] = {}
        self._answers: dict[object, str] = {}

    def payoffs(
        self, ours: Sequence[str], scenarios: Sequence[Scenario], turns: int = 1
    ) -> Thinking[Floats]:
        """Returns values [ours, scenarios], at our first real decision after `turns` turns."""
        parts = min(self.cores, len(scenarios))
        ends = [len(scenarios) * n // parts for n in range(parts + 1)]
        own, *others = (scenarios[start:end] for start, end in itertools.pairwise(ends))
        helpers = self._helpers
        waits = [helpers.start(self._share(ours, each, turns)) for each in others if helpers]
        payoffs, _ = yield from self.trials(ours, own, turns)
        return np.hstack([payoffs, *(wait() for wait in waits)])

    def _share(self, ours: Sequence[str], scenarios: Sequence[Scenario], turns: int) -> Share:
        worlds = {each.foe: (each.battle, each.foe.request) for each in scenarios}
        places = {foe: place for place, foe in enumerate(worlds)}
        drawn = [(places[each.foe], each.reply, each.dice) for each in scenarios]
        steps = [(step.lines, step.request) for step in self._steps]
        return Share(self._known.role, steps, ours, list(worlds.values()), drawn, turns)

    def trials(
        self, ours: Sequence[str], scenarios: Sequence[Scenario], turns: int = 1
    ) -> Thinking[tuple[Floats, list[list[str]]]]:
        """Returns the `payoffs`, without helpers, and our lines from each playout, row by row."""
        showdown = self._lookahead.showdown
        playouts = {
            next(_trial_ids): _Playout(self._roots(each)) for _ in ours for each in scenarios
        }
        try:
            updates = self._start(showdown, list(playouts), ours, scenarios)
            values = yield from self._play_on(showdown, playouts, updates, turns)
        except ShowdownCrashError:
            raise
        except Exception:
            advance(showdown, {}, {}, list(playouts))  # Drop the trials, or they would leak.
            raise
        lines = [playout.lines[self._side] for playout in playouts.values()]
        return np.array(values).reshape(len(ours), len(scenarios)), lines

    def _play_on(
        self, showdown: Showdown, playouts: dict[int, _Playout], updates: list[Update], turns: int
    ) -> Thinking[list[float]]:
        side = self._side
        values, leaves = dict.fromkeys(playouts, 0.0), dict[int, Request]()
        for _ in range(turns * MOST_REQUESTS_A_TURN):
            going = []
            for update in updates:
                number, request = update["id"], update["views"][side]["request"]
                for lines, view in zip(playouts[number].lines, update["views"], strict=True):
                    lines.extend(view["lines"])
                if update["ended"]:
                    values[number] = reward_for(side, update["winner"])
                elif request and _is_leaf(request, playouts[number].lines[side], turns):
                    leaves[number] = request
                else:
                    going.append(update)
            yield from self._answer([(playouts[update["id"]], update) for update in going])
            answers = {update["id"]: playouts[update["id"]].answers for update in going}
            finished = [update["id"] for update in updates if update["id"] not in answers]
            if not (updates := checked(advance(showdown, {}, answers, finished))):
                break
        else:
            raise DeterminizationError("The turn never ends.")
        ends = [(playouts[number], request) for number, request in leaves.items()]
        scores = yield from self._score(ends)
        values.update(zip(leaves, scores, strict=True))
        return list(values.values())

    def _roots(self, scenario: Scenario) -> list[BattleState]:
        return [scenario.foe, self._known] if self._side else [self._known, scenario.foe]

    def _start(
        self, showdown: Showdown, ids: list[int], ours: Sequence[str], scenarios: Sequence[Scenario]
    ) -> list[Update]:
        battles = {scenario.foe: scenario.battle for scenario in scenarios}
        places = {foe: place for place, foe in enumerate(battles)}
        meetings = itertools.product(ours, scenarios)
        trials = [
            Trial(
                id=number,
                determinization=places[scenario.foe],
                dice=scenario.dice,
                choices=[scenario.reply, choice] if self._side else [choice, scenario.reply],
            )
            for number, (choice, scenario) in zip(ids, meetings, strict=True)
        ]
        return start_trials(showdown, list(battles.values()), trials)

    def _answer(self, waiting: list[tuple[_Playout, Update]]) -> Thinking[None]:
        asked: dict[object, Decision] = {}
        for (playout, update), side in itertools.product(waiting, (0, 1)):
            request, key = update["views"][side]["request"], playout.key(side)
            if request and key not in self._answers and key not in asked:
                choices = legal_choices(request)
                if forced := choices.only_pair():
                    self._answers[key] = choices.text(*forced)
                else:
                    asked[key] = playout.state(side, request), choices
        if asked:
            answers = yield from self._lookahead.likeliest(list(asked.values()))
            self._answers.update(zip(asked, answers, strict=True))
        for playout, update in waiting:
            playout.answers = [
                self._answers[playout.key(side)] if view["request"] else None
                for side, view in enumerate(update["views"])
            ]

    def _score(self, leaves: list[tuple[_Playout, Request]]) -> Thinking[list[float]]:
        keys, states = [playout.key(self._side) for playout, _ in leaves], {}
        for key, (playout, request) in zip(keys, leaves, strict=True):
            if key not in self._values and key not in states:
                states[key] = playout.state(self._side, request)
        if states:
            values = yield from self._lookahead.values(list(states.values()))
            self._values.update(zip(states, values, strict=True))
        return [self._values[key] for key in keys]


def _is_leaf(request: Request, lines: list[str], turns: int) -> bool:
    begun = sum(line.startswith("|turn|") for line in lines)
    if "forceSwitch" not in request:
        return begun >= turns
    return is_choice_of_replacement(request) and begun + 1 >= turns
