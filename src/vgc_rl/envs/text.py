"""A battle environment with text observations and actions, for language models."""

import random
from typing import TYPE_CHECKING, Any, Self

from vgc_rl.battle.view import View
from vgc_rl.config import Config
from vgc_rl.envs.markdown import markdown
from vgc_rl.envs.seeding import first_seed, plain_seed
from vgc_rl.envs.text_actions import IllegalActionError, find_action
from vgc_rl.envs.text_doubles import Doubles
from vgc_rl.envs.text_rules import Referee, TextRules
from vgc_rl.errors import UserError
from vgc_rl.runtime.own_showdown import find_package
from vgc_rl.showdown.process import Showdown

if TYPE_CHECKING:
    from vgc_rl.envs.text_singles import Singles


class TextEnv:
    """A text environment for VGC, or for a Gen 9 singles format such as `gen9randombattle`."""

    info: dict[str, Any]
    """The latest info dict, as `step` returns it. `reset` also sets it."""

    def __init__(
        self, opponent: str = "random", config: Config | None = None, rules: TextRules | None = None
    ) -> None:
        self._config, self._rules = config or Config(), rules or TextRules()
        self._battle, self._rng = (
            _battle_for(self._config, opponent),
            random.Random(first_seed(self._config)),
        )
        self._referee: Referee | None = None
        self.info = {}

    def reset(self, seed: int | None = None) -> str:
        if seed is not None:
            self._rng.seed(plain_seed(seed))
        self._battle.start(self._rng)
        view = self._battle.view()
        self._referee = Referee(self._rules, self._config, view)
        return self._show(view, end_reason=None)

    def step(self, action: object) -> tuple[str, float, bool, dict[str, Any]]:
        """Returns (text, reward, done, info).

        An illegal action costs `illegal_cost`, and a random legal action is played instead.
        """
        if not self._referee:
            raise RuntimeError("No battle is in play. Call reset().")
        try:
            played, problem = self._battle.play(find_action(action, self._battle.keys)), None
        except IllegalActionError as error:
            played, problem = self._battle.play_any(self._rng), str(error)
        view = self._battle.view()
        parts = self._referee.score(view, was_illegal=problem is not None)
        reason = self._referee.end_reason()
        text = self._show(view, reason)
        self.info |= {
            "played": played,
            "illegal": problem is not None,
            "illegal_reason": problem,
            "reward_parts": parts,
        }
        if reason:
            self._referee = None
        return text, sum(parts.values()), reason is not None, self.info

    def close(self) -> None:
        self._battle.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _show(self, view: View, end_reason: str | None) -> str:
        self.info = {
            "turn": view.turn,
            "instructions": self._battle.instructions,
            "valid_actions": [] if end_reason else self._battle.valid_actions(),
            "end_reason": end_reason,
        }
        return markdown(self._battle.dex, view, self._battle.news())


def _battle_for(config: Config, opponent: str) -> "Doubles | Singles":
    if "vgc" not in config.format:
        with Showdown(stock=True, package=find_package(config)) as showdown:
            formats: dict[str, bool] = showdown.call("singlesFormats")
        if config.format not in formats:
            raise UserError(
                f"format={config.format} is neither VGC nor a Gen 9 singles format with the usual "
                f"rules. Those are {', '.join(formats)}."
            )
        from vgc_rl.envs.text_singles import Singles  # poke-env is slow to import.

        return Singles(config, opponent, is_random=formats[config.format])
    return Doubles(config, opponent)
