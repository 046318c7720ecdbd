"""A network that looks one turn ahead. Like any agent, it is given only its own side's view."""

import math
import sys
import time
from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor

from vgc_rl.agents.inference import predict, select_actions
from vgc_rl.agents.search.solver import solve
from vgc_rl.agents.search.turn import Lookahead, PayoffMatrix
from vgc_rl.agents.seat import JointAction, SearchNote, Seat
from vgc_rl.battle.state import BattleState
from vgc_rl.battle.tracker import track
from vgc_rl.encoder.observations import pair_of
from vgc_rl.showdown.process import ShowdownCrashError

OUR_ACTIONS = 6
THEIR_ACTIONS = 4
OUR_KL_COEF = 0.04
THEIR_KL_COEF = 0.3
"""In value, from -1 to 1, for each nat that a player strays from the policy."""
MOST_DETERMINIZATIONS_AT_ONCE = 64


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
    ) -> None:
        self._lookahead, self._greedy, self._heartbeat = lookahead, greedy, heartbeat
        self._outcomes, self._seconds = outcomes or sys.maxsize, seconds or math.inf

    def choose(self, seats: Sequence[Seat]) -> list[JointAction]:
        return [self._choose(seat) for seat in seats]

    def _choose(self, seat: Seat) -> JointAction:
        self._heartbeat()
        start, lookahead = time.perf_counter(), self._lookahead
        observation = lookahead.encoder.encode([(seat.state, seat.choices)])
        log_probs, values = predict(lookahead.network, observation)
        draws = None if self._greedy else np.array([seat.rng.random()])
        [action] = select_actions(log_probs, values, draws).actions
        if not is_between_turns(seat):
            return JointAction(*pair_of(action))
        try:
            action, fallback = self._search(seat, log_probs[0], start + self._seconds), ""
        except _OutOfBudgetError:
            fallback = "the budget ran out"
        except ShowdownCrashError:
            raise
        except Exception as error:  # The policy's move is still good, and the note reports this.
            fallback, seat.memory = f"{type(error).__name__}: {error}", None
        note = SearchNote(time.perf_counter() - start, fallback)
        return JointAction(*pair_of(action), search=note)

    def _search(self, seat: Seat, log_probs: Tensor, deadline: float) -> int:
        height = min(OUR_ACTIONS, max(2, math.isqrt(self._outcomes)), len(seat.choices.pairs()))
        priors, actions = log_probs.topk(height)
        candidates = [seat.choices.text(*pair_of(action)) for action in actions.tolist()]
        payoffs, theirs, _ = self._payoff_matrix(seat, candidates, deadline)
        ours = priors.double().numpy()
        strategy = solve(payoffs, ours, theirs, OUR_KL_COEF, THEIR_KL_COEF)[0].tolist()
        [drawn] = seat.rng.choices(range(height), strategy)
        return int(actions[strategy.index(max(strategy)) if self._greedy else drawn])

    def _payoff_matrix(self, seat: Seat, candidates: list[str], deadline: float) -> PayoffMatrix:
        # A foe has two Pokémon on its bench at most.
        width = 2 if "forceSwitch" in seat.state.request else THEIR_ACTIONS
        width = min(width, self._outcomes // len(candidates))
        determinizations = self._outcomes // (len(candidates) * width) if width else 0
        at_once = MOST_DETERMINIZATIONS_AT_ONCE if deadline == math.inf else 1
        matrices, longest = [], 0.0
        for done in range(0, determinizations, at_once):
            if (now := time.perf_counter()) + longest > deadline:
                break
            shape = min(at_once, determinizations - done), width
            matrices.append(
                self._lookahead.payoff_matrix(
                    seat.state, shown_to_foe(seat), candidates, shape, seat.rng
                )
            )
            longest = max(longest, time.perf_counter() - now)
            self._heartbeat()
        if not matrices:
            raise _OutOfBudgetError
        return PayoffMatrix.joined(matrices)


def is_between_turns(seat: Seat) -> bool:
    """Not at preview, nor switching in mid-turn, when moves that we cannot see are under way."""
    if "forceSwitch" not in seat.state.request:
        return "active" in seat.state.request
    lines = (line for step in reversed(seat.steps) for line in reversed(step.lines))
    has_ended = (
        next(line for line in lines if line.startswith(("|upkeep", "|turn|", "|start")))
        == "|upkeep"
    )
    asked = zip(seat.state.request["forceSwitch"], seat.state.mine.party, strict=False)
    return has_ended and not any(is_asked and mon.hp for is_asked, mon in asked)


def shown_to_foe(seat: Seat) -> BattleState:
    """What the foe has been shown: our own lines, without our requests."""
    state, read = seat.memory or (BattleState(seat.dex, "p1" if seat.role == "p2" else "p2"), 0)
    for step in seat.steps[read:]:
        track(state, step.lines)
    seat.memory = state, len(seat.steps)
    return state
