"""One doubles battle at a time, moved on by whoever holds it."""

import contextlib
import random
import weakref
from collections.abc import Mapping

from vgc_rl.agents.seat import Chooser, JointAction, Seat
from vgc_rl.battle.view import reward_for
from vgc_rl.config import Config
from vgc_rl.errors import RunError, UserError
from vgc_rl.reporting.board import board
from vgc_rl.rollout.arena import Game, Match
from vgc_rl.rollout.jobs import outcome_of
from vgc_rl.runtime.agent_names import local_agent
from vgc_rl.runtime.failures import Failures, save_failure
from vgc_rl.runtime.own_showdown import open_showdown
from vgc_rl.showdown.dex import load_vgc_dex
from vgc_rl.showdown.simulator import Update, advance
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.sampling import draw_training_battle

RENDER_MODES = ["ansi"]

_BATTLE = 0


class SteppedBattle:
    """Requests with one legal answer are answered here, as are all of an `opponent`'s."""

    game: Game

    def __init__(
        self,
        config: Config,
        opponent: str | None = None,
        greedy: bool = True,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise UserError(f'render_mode is "ansi" or None, not {render_mode!r}.')
        self._render_mode = render_mode
        with contextlib.ExitStack() as on_failure:
            showdown = on_failure.enter_context(open_showdown(config))
            dex = load_vgc_dex(showdown, config.format)
            teams = TeamLibrary(config, dex, showdown)
            _ = teams.training, teams.mine
            self._opponent = opponent and local_agent(config, dex, showdown, opponent, greedy)
            on_failure.pop_all()
        weakref.finalize(self, showdown.close)  # SuperSuit makes copies that it never closes.
        self.dex, self.close = dex, showdown.close
        self._config, self._showdown, self._teams = config, showdown, teams
        self._agents: dict[int, Chooser] = {}
        self.is_over = True

    def start(self, rng: random.Random, side: int = 0) -> None:
        """`side` holds `my_team`, if there is one, and the opponent takes the other."""
        spec = draw_training_battle(self._config, rng, self._teams, 0, self._teams.mine)
        spec = spec.reversed() if side else spec
        self._agents = {1 - side: self._opponent} if self._opponent else {}
        self.game = Game.of(Match(spec, ("p1", "p2")), self.dex)
        self._go_on(advance(self._showdown, {_BATTLE: spec}, {}, [_BATTLE]))

    def asked(self) -> list[int]:
        """The sides whose decision `play` needs."""
        if self.is_over:
            return []
        seats = enumerate(self.game.seats)
        return [side for side, seat in seats if side not in self._agents and _must_decide(seat)]

    def require_battle(self) -> None:
        if self.is_over:
            raise RuntimeError("No battle is in play. Call reset().")

    def play(self, actions: Mapping[int, JointAction]) -> None:
        self.require_battle()
        self._go_on(self._send(actions))

    def reward(self, side: int) -> float:
        return reward_for(side, self.game.winner)

    def render(self, side: int) -> str | None:
        """The board as that side knows it, or None with no `render_mode`."""
        if not hasattr(self, "game"):
            raise RuntimeError("No battle has begun. Call reset().")
        return board(self.game.seats[side].current_state()) if self._render_mode else None

    def _go_on(self, updates: list[Update]) -> None:
        game = self.game
        while True:
            game.deliver(updates[0])
            self.is_over = bool(game.ended or game.error or game.turn > self._config.max_turns)
            if game.error:
                path = Failures(self._config.run_dir).path_for(outcome_of(game))
                save_failure(path, outcome_of(game))
                raise RunError(
                    f"The battle failed; `vgc-rl reproduce {path}` plays it again.\n{game.error}"
                )
            if self.is_over or self.asked():
                return
            updates = self._send({})

    def _send(self, actions: Mapping[int, JointAction]) -> list[Update]:
        answers: list[str | None] = [None, None]
        for side, seat in enumerate(self.game.seats):
            if _must_decide(seat):
                agent = self._agents.get(side)
                answers[side] = seat.answer(agent.choose([seat])[0] if agent else actions[side])
            elif seat.steps[-1].request:
                answers[side] = seat.answer(JointAction(*seat.choices.pairs()[0]))
        self.game.answers.append(answers)
        return advance(self._showdown, {}, {_BATTLE: answers})


def _must_decide(seat: Seat) -> bool:
    return bool(seat.steps[-1].request) and not seat.choices.only_pair()
