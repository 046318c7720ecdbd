"""One doubles battle at a time, moved on by whoever holds it."""

import contextlib
import random
from collections.abc import Mapping

from vgc_rl.agents.seat import Agent, Pick, Seat
from vgc_rl.config import Config
from vgc_rl.errors import RunError
from vgc_rl.rollout.arena import Game, Match, reward_for
from vgc_rl.rollout.jobs import outcome_of
from vgc_rl.showdown.simulator import Update, advance
from vgc_rl.stages.failures import save_failure
from vgc_rl.stages.live_play import local_agent
from vgc_rl.stages.setting import Setting

_BATTLE = 0


class Table:
    """Requests with one legal answer are answered here, as are all of an `opponent`'s."""

    game: Game

    def __init__(self, config: Config, opponent: str | None = None, greedy: bool = True) -> None:
        with contextlib.ExitStack() as stack:
            self.setting = Setting(config, stack)
            _ = self.setting.training_teams, self.setting.my_teams
            self._opponent = local_agent(self.setting, opponent, greedy) if opponent else None
            self.close = stack.pop_all().close
        self._agents: dict[int, Agent] = {}
        self.is_over = True

    def start(self, rng: random.Random, side: int = 0) -> None:
        """`side` holds `my_team`, if there is one, and the opponent takes the other."""
        spec = self.setting.draw_training_battle(rng, 0, self.setting.my_teams)
        spec = spec.reversed() if side else spec
        self._agents = {1 - side: self._opponent} if self._opponent else {}
        self.game = Game.of(Match(spec, ("p1", "p2")), self.setting.dex)
        self._go_on(advance(self.setting.showdown, {_BATTLE: spec}, {}, [_BATTLE]))

    def asked(self) -> list[int]:
        """The sides whose decision `play` needs."""
        if self.is_over:
            return []
        seats = enumerate(self.game.seats)
        return [side for side, seat in seats if side not in self._agents and _must_decide(seat)]

    def require_battle(self) -> None:
        if self.is_over:
            raise RuntimeError("No battle is in play. Call reset().")

    def play(self, picks: Mapping[int, Pick]) -> None:
        self.require_battle()
        self._go_on(self._send(picks))

    def reward(self, side: int) -> float:
        return reward_for(side, self.game.winner)

    def _go_on(self, updates: list[Update]) -> None:
        game = self.game
        while True:
            game.deliver(updates[0])
            self.is_over = bool(
                game.ended or game.error or game.turn > self.setting.config.max_turns
            )
            if game.error:
                path = self.setting.failures.path_for(outcome_of(game))
                save_failure(path, outcome_of(game))
                raise RunError(
                    f"The battle failed; `vgc-rl reproduce {path}` plays it again.\n{game.error}"
                )
            if self.is_over or self.asked():
                return
            updates = self._send({})

    def _send(self, picks: Mapping[int, Pick]) -> list[Update]:
        answers: list[str | None] = [None, None]
        for side, seat in enumerate(self.game.seats):
            if _must_decide(seat):
                agent = self._agents.get(side)
                answers[side] = seat.answer(agent.choose([seat])[0] if agent else picks[side])
            elif seat.steps[-1].request:
                answers[side] = seat.answer(Pick(*seat.choices.pairs()[0]))
        self.game.answers.append(answers)
        return advance(self.setting.showdown, {}, {_BATTLE: answers})


def _must_decide(seat: Seat) -> bool:
    return bool(seat.steps[-1].request) and not seat.choices.only_pair()
