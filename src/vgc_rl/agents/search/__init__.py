"""A network that looks ahead. Like any agent, it is given only its own side's view."""

import math
import sys
import time
from collections.abc import Callable, Sequence

import numpy as np

from vgc_rl.agents.search.lookahead import Floats, Lookahead, Pair
from vgc_rl.agents.search.notebook import Notebook
from vgc_rl.agents.search.playouts import Helpers, Playouts
from vgc_rl.agents.search.race import Race
from vgc_rl.agents.search.scenarios import Scenarios
from vgc_rl.agents.search.solver import solve
from vgc_rl.agents.search.thinking import Thinking, finish_together
from vgc_rl.agents.seat import JointAction, Opinion, SearchNote, Seat
from vgc_rl.battle.choices import distinct, replaces_fainted
from vgc_rl.battle.state import BattleState
from vgc_rl.showdown.process import ShowdownCrashError

BREADTH = 0.85
"""The numbers of candidate choices and of determinizations are each this times sqrt(budget)."""
MOST_DETERMINIZATIONS = 64
SEATS_AT_ONCE = 8
"""The number of searches run together. With more, their battles would not fit in the CPU cache."""
THIRD_TURN_AFTER = 48
"""The number of scenarios after which playouts last three turns. Each extra turn adds variance, but
removes more of the value head's error."""
ENDGAME_POKEMON = 3
ENDGAME_TURNS = 4
SAME_FOUR = math.log(0.1)
"""Added to the log-probability of bringing the four that the foe saw in the game before."""
FIRST_PACE = 0.002
"""Assumed seconds per outcome (simulated turn), until a search has been timed."""


class _OutOfBudgetError(Exception):
    pass


class SearchAgent:
    def __init__(
        self,
        lookahead: Lookahead,
        greedy: bool,
        outcomes: int | None,
        seconds: float | None,
        heartbeat: Callable[[], None] = lambda: None,
        helpers: Helpers | None = None,
    ) -> None:
        self._helpers = helpers
        self._lookahead, self._greedy, self._heartbeat = lookahead, greedy, heartbeat
        self._outcomes, self._seconds = outcomes or sys.maxsize, seconds or math.inf
        self._pace = FIRST_PACE
        solve(np.zeros((1, 1)), np.zeros(1), np.zeros(1), 1, 1)  # Compiled before any clock runs.

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        # All the seats' timers run at once, so the seats share the time.
        on_the_clock = min(seat.seconds_to_think for seat in seats) / len(seats)
        seconds = min(self._seconds, on_the_clock)
        # A search with a time limit runs alone.
        size = SEATS_AT_ONCE if seconds == math.inf else 1
        groups = (seats[start : start + size] for start in range(0, len(seats), size))
        return [action for group in groups for action in self._choose_together(group, seconds)]

    def _choose_together(self, seats: Sequence[Seat], seconds: float) -> list[JointAction]:
        """Runs the seats' searches together, and records an equal share of the time for each."""
        start = time.perf_counter()
        actions = finish_together([self._choose(seat, start + seconds) for seat in seats])
        each = (time.perf_counter() - start) / max(1, sum(bool(a.search) for a in actions))
        return [a._replace(search=a.search and a.search._replace(seconds=each)) for a in actions]

    def _choose(self, seat: Seat, deadline: float) -> Thinking[JointAction]:
        self._heartbeat()
        policy, value = yield from self._lookahead.policy_and_value(seat.state, seat.choices)
        instinct = Opinion({pair: math.exp(each) for pair, each in policy.items()}, value)
        pair = self._pick(seat, list(policy), list(instinct.chances.values()))
        if is_in_mid_turn(seat):
            return JointAction(*pair, opinion=instinct)
        try:
            return (yield from self._search(seat, policy, deadline))
        except _OutOfBudgetError:
            fallback = "the budget ran out"
        except ShowdownCrashError:
            raise
        except Exception as error:  # Fall back to the policy's move, and report why in the note.
            fallback, seat.memory = f"{type(error).__name__}: {error}", None
        return JointAction(*pair, search=SearchNote(0.0, fallback), opinion=instinct)

    def _search(
        self, seat: Seat, policy: dict[Pair, float], deadline: float
    ) -> Thinking[JointAction]:
        start, lookahead, state = time.perf_counter(), self._lookahead, seat.state
        outcomes = int(min(self._outcomes, (deadline - start) / self._pace))
        if outcomes < 2:
            self._pace = min(self._pace, FIRST_PACE)  # Or one slow search would disable the rest.
            raise _OutOfBudgetError
        breadth = max(2, round(BREADTH * math.sqrt(outcomes)))
        priors = _priors(seat, policy)
        pairs = list(priors)[:breadth]
        notebook = Notebook.of(seat)
        situation = notebook.situation(lookahead.usage)
        count = min(breadth, MOST_DETERMINIZATIONS)
        scenarios = yield from Scenarios.of(lookahead, situation, count, seat.rng)
        notebook.expect(scenarios.forecast)
        choices = [seat.choices.text(*pair) for pair in pairs]
        log_probs = np.array([priors[pair] for pair in pairs])
        playouts = Playouts(lookahead, state, self._helpers, seat.steps)
        race = Race(playouts, scenarios, choices, log_probs)

        def has_time() -> bool:
            self._heartbeat()
            return time.perf_counter() < deadline

        yield from race.run(outcomes, lambda played: _depth(state, played), has_time)
        if deadline < math.inf:
            self._pace = (self._pace + (time.perf_counter() - start) / race.outcomes) / 2
        ours, weights = race.standing()
        best = self._pick(seat, [pairs[n] for n in race.runners], ours.tolist())
        opinion = Opinion(
            _improved(policy, pairs, race.strategy()), float(ours @ race.payoffs @ weights)
        )
        return JointAction(*best, search=SearchNote(0.0, "", race.outcomes), opinion=opinion)

    def _pick(self, seat: Seat, pairs: list[Pair], chances: list[float]) -> Pair:
        is_known_to_foe = seat.game_before and "teamPreview" in seat.state.request
        if self._greedy and not is_known_to_foe:
            return pairs[chances.index(max(chances))]
        return seat.rng.choices(pairs, chances)[0]


def _priors(seat: Seat, policy: dict[Pair, float]) -> dict[Pair, float]:
    """Returns the log-prior of each pair that has a distinct effect, likeliest first."""
    priors = {pair: policy[pair] for pair in distinct(seat.state, seat.choices, list(policy))}
    if seat.game_before and "teamPreview" in seat.state.request:
        before = {mon.index for mon in seat.game_before.state.mine.party}
        leads, back = seat.choices.slots
        for pair in priors:
            priors[pair] += SAME_FOUR * (
                {*leads[pair[0]].members, *back[pair[1]].members} == before
            )
    return dict(sorted(priors.items(), key=lambda item: -item[1]))


def _improved(policy: dict[Pair, float], pairs: list[Pair], strategy: Floats) -> dict[Pair, float]:
    """Returns the policy's probabilities, with the mass on `pairs` redistributed by `strategy`."""
    chances = {pair: math.exp(log_prob) for pair, log_prob in policy.items()}
    searched = sum(chances[pair] for pair in pairs)
    return chances | dict(zip(pairs, (searched * strategy).tolist(), strict=True))


def _depth(state: BattleState, scenarios_played: int) -> int:
    """Returns how many turns a playout lasts before the value head scores it."""
    if not scenarios_played:
        return 1
    if state.mine.remaining() + state.foe.remaining() <= ENDGAME_POKEMON:
        return ENDGAME_TURNS
    return 3 if scenarios_played >= THIRD_TURN_AFTER else 2


def is_in_mid_turn(seat: Seat) -> bool:
    """Whether this is a mid-turn switch, when moves that we cannot see may be pending."""
    if "forceSwitch" not in seat.state.request:
        return False
    lines = (line for step in reversed(seat.steps) for line in reversed(step.lines))
    latest = next(line for line in lines if line.startswith(("|upkeep", "|turn|", "|start")))
    return latest != "|upkeep" or not replaces_fainted(seat.state.request)
