"""Doubles battles in one Showdown subprocess, advanced step by step by the caller's actions."""

import contextlib
import random
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import orjson
from numpy.typing import NDArray

from vgc_rl.agents.arrays import slot_masks
from vgc_rl.agents.seat import JointAction, Seat
from vgc_rl.battle.view import View, reward_for, view_of
from vgc_rl.config import Config
from vgc_rl.errors import RunError
from vgc_rl.plug_ins import finite, load_function
from vgc_rl.rollout.arena import Game, Match
from vgc_rl.rollout.jobs import outcome_of
from vgc_rl.runtime.agent_names import local_agent
from vgc_rl.runtime.failures import Failures, save_failure
from vgc_rl.runtime.own_showdown import open_showdown
from vgc_rl.showdown.dex import load_vgc_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.simulator import advance_message
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.sampling import draw_training_battle

PARTS, LEAST_PART = 6, 8
"""A step is sent in about `PARTS` batches of `LEAST_PART` or more battles, so that Showdown and
this process work in parallel."""

Actions = dict["Battle", Mapping[int, JointAction]]
"""The caller's actions, keyed by battle and then by side."""


@dataclass(eq=False)
class Battle:
    game: Game
    held: tuple[int, ...]
    """The sides that the caller plays. The opponent plays any other."""
    is_over: bool = False
    rewards: dict[int, float] = field(default_factory=dict)
    """The latest step's reward for each side in `held`."""
    views: dict[int, View] = field(default_factory=dict)
    """The view at each side's latest decision. Kept only for a user's reward function."""

    @property
    def seat(self) -> Seat:
        """The seat of the first side in `held`."""
        return self.game.seats[self.held[0]]

    @property
    def is_cut(self) -> bool:
        return self.is_over and not self.game.ended

    def asked(self) -> list[int]:
        """Returns the caller's sides that must choose an action for the next `play`."""
        return [side for side in self.held if not self.is_over and _decides(self.game.seats[side])]

    def masks(self, side: int) -> NDArray[np.bool_]:
        return slot_masks(self.game.seats[side].choices if side in self.asked() else None)

    def view(self, side: int) -> View:
        game, seat = self.game, self.game.seats[side]
        if game.ended:
            return view_of(seat.current_state(), reward_for(side, game.winner))
        return view_of(seat.state)


class SteppedBattles:
    """Steps battles for a caller. It plays forced choices and the `opponent`'s side itself."""

    def __init__(self, config: Config, opponent: str | None = None, greedy: bool = True) -> None:
        self._reward, self._early_end = (
            load_function(name) if name else None for name in (config.reward, config.early_end)
        )
        with contextlib.ExitStack() as stack:
            showdown = stack.enter_context(open_showdown(config))
            for_search = stack.enter_context(Showdown(package=showdown.package))  # Starts lazily.
            dex = load_vgc_dex(showdown, config.format)
            teams = TeamLibrary(config, dex, showdown)
            _ = teams.training, teams.mine
            self._opponent = opponent and local_agent(config, dex, for_search, opponent, greedy)
            self.close = stack.pop_all().close
        weakref.finalize(self, self.close)  # SuperSuit makes copies that it never closes.
        self.dex, self._config, self._showdown, self._teams = dex, config, showdown, teams

    def draw(self, rng: random.Random, held: tuple[int, ...], number: int = 0) -> Battle:
        """Samples a battle without starting it. The first side in `held` gets `my_team`, if set.

        Once started, the battle replaces any other with the same `number`.
        """
        spec = draw_training_battle(self._config, rng, self._teams, 0, self._teams.mine)
        match = Match(spec.reversed() if held[0] else spec, ("p1", "p2"))
        return Battle(Game.of(match, self.dex, number), held)

    def start(self, rng: random.Random, held: tuple[int, ...]) -> Battle:
        self.play({}, [battle := self.draw(rng, held)])
        return battle

    def play(self, actions: Actions, new: Sequence[Battle] = ()) -> None:
        """Plays `actions` and starts the `new` battles. Each runs until it needs input or ends."""
        for _ in self.play_in_parts(actions, new):
            pass

    def play_in_parts(self, actions: Actions, new: Sequence[Battle]) -> Iterator[list[Battle]]:
        """Like `play`, but yields each batch of ready battles while Showdown plays the next."""
        waiting, size = [*new, *actions], max(LEAST_PART, (len(new) + len(actions)) // PARTS)
        answers, sent = dict(actions), list[Battle]()
        while waiting or sent:
            part, waiting = waiting[:size], waiting[size:]
            message = self._message(part, answers)
            updates = self._showdown.receive() if sent else b"[]"
            if part:
                self._showdown.send("advance", **message)
            by_number = {update["id"]: update for update in orjson.loads(updates)}
            for battle in sent:
                battle.game.deliver(by_number[battle.game.number])
                self._check_end(battle)
            done = [battle for battle in sent if battle.is_over or battle.asked()]
            for battle in done:
                battle.rewards = {side: self._reward_of(battle, side) for side in battle.held}
            waiting[:0] = (battle for battle in sent if battle not in done)
            if done:
                yield done
            sent = part

    def _message(self, part: list[Battle], answers: Actions) -> dict[str, object]:
        """Builds the `advance` message for `part`, removing from `answers` the actions it uses."""
        starts = {b.game.number: b.game.match.spec for b in part if not b.seat.steps}
        games = [battle.game for battle in part if battle.seat.steps]
        chosen = {b.game.seats[s]: a for b in part for s, a in answers.pop(b, {}).items()}
        seats = (seat for game in games for seat in game.seats if seat not in chosen)
        if foes := list(filter(_decides, seats)):
            assert self._opponent
            chosen.update(zip(foes, self._opponent.choose(foes), strict=True))
        for game in games:
            game.answers.append([_answer(seat, chosen.get(seat)) for seat in game.seats])
        return advance_message(starts, {g.number: g.answers[-1] for g in games}, list(starts))

    def _check_end(self, battle: Battle) -> None:
        game = battle.game
        battle.is_over = bool(game.ended or game.error or game.turn > self._config.max_turns)
        if game.error:
            path = Failures(self._config.run_dir).path_for(outcome_of(game))
            save_failure(path, outcome_of(game))
            raise RunError(
                f"The battle failed; `vgc-rl reproduce {path}` plays it again.\n{game.error}"
            )
        if self._early_end and game.is_at_start_of_turn and not battle.is_over:
            battle.is_over = any(self._early_end(battle.view(side)) for side in battle.held)

    def _reward_of(self, battle: Battle, side: int) -> float:
        """Returns the step's reward. As in training, a user's reward spans a side's two consecutive
        decisions."""
        if not self._reward:
            return reward_for(side, battle.game.winner)
        if not (battle.is_over or side in battle.asked()):
            return 0.0
        before, after = battle.views.get(side), battle.view(side)
        battle.views[side] = after
        return finite(self._reward(before, after), str(self._config.reward)) if before else 0.0


def in_play(battle: Battle | None) -> Battle:
    if battle is None or battle.is_over:
        raise RuntimeError("No battle is in play. Call reset().")
    return battle


def _decides(seat: Seat) -> bool:
    return bool(seat.steps[-1].request) and not seat.choices.only_pair()


def _answer(seat: Seat, action: JointAction | None) -> str | None:
    if not seat.steps[-1].request:
        return None
    return seat.answer(action or JointAction(*seat.choices.pairs()[0]))
