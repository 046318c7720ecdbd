"""The text environment's rewards and early termination rules."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from vgc_rl.battle.view import Team, View
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.plug_ins import finite, load_function


class TextRules(BaseModel):
    """Reward weights and early termination limits for `TextEnv`.

    Damage, knock-outs and status are rewarded when the foe suffers them, and penalised when we do.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    win: float = 1.0
    damage: float = 0.0
    """The reward for damage equal to one Pokémon's full HP. Healing counts as negative damage."""
    knock_out: float = 0.0
    status: float = 0.0
    turn_cost: float = 0.0
    illegal_cost: float = 0.1

    max_steps: int | None = Field(default=None, ge=1)
    patience: int | None = Field(default=None, ge=1)
    """End after this many steps in a row in which neither side's HP fell to a new low."""
    reward_floor: float | None = None
    """End once the battle's rewards sum to less than this."""

    @classmethod
    def parse(cls, texts: Sequence[str]) -> Self:
        try:
            return cls.model_validate(dict(text.partition("=")[::2] for text in texts))
        except ValidationError as error:
            problem = error.errors()[0]
            raise UserError(
                f"--rule {problem['loc'][0]}: {problem['msg']}. The rules are "
                f"{', '.join(cls.model_fields)}."
            ) from error


class Referee:
    """Computes one battle's rewards, and decides when it ends."""

    def __init__(self, rules: TextRules, config: Config, start: View) -> None:
        self._rules, self._config, self._view = rules, config, start
        self._is_new_turn = False
        self._lowest_hp = start.mine.hp, start.foe.hp
        self._total, self._steps, self._idle_steps = 0.0, 0, 0

    def score(self, view: View, was_illegal: bool) -> dict[str, float]:
        """Returns the components of a step's reward, by name."""
        rules, before = self._rules, self._view
        gains = [now - then for now, then in zip(_leads(view), _leads(before), strict=True)]
        turns = view.turn - max(1, before.turn) + (view.result is not None)
        parts = {
            "win": rules.win * (view.result or 0.0),
            "damage": rules.damage * gains[0],
            "knock_out": rules.knock_out * gains[1],
            "status": rules.status * _new_statuses(before, view),
            "turn_cost": -rules.turn_cost * max(0, turns),
            "illegal_cost": -rules.illegal_cost * was_illegal,
        }
        if name := self._config.reward:
            parts |= {"win": 0.0, "reward": finite(load_function(name)(before, view), name)}
        self._is_new_turn = view.turn > before.turn
        lowest = min(self._lowest_hp[0], view.mine.hp), min(self._lowest_hp[1], view.foe.hp)
        self._idle_steps = self._idle_steps + 1 if before.turn and lowest == self._lowest_hp else 0
        self._view, self._lowest_hp = view, lowest
        self._total, self._steps = self._total + sum(parts.values()), self._steps + 1
        return {name: part + 0.0 for name, part in parts.items()}  # Never -0.0.

    def end_reason(self) -> str | None:
        rules, view, early_end = self._rules, self._view, self._config.early_end
        if view.result is not None:
            return "win" if view.result > 0 else "loss" if view.result < 0 else "tie"
        reasons = {
            "turn_limit": view.turn > self._config.max_turns,
            "early_end": early_end and self._is_new_turn and load_function(early_end)(view),
            "step_limit": rules.max_steps and self._steps >= rules.max_steps,
            "no_progress": rules.patience and self._idle_steps >= rules.patience,
            "reward_floor": rules.reward_floor is not None and self._total < rules.reward_floor,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)


def _leads(view: View) -> tuple[float, int]:
    return view.mine.hp - view.foe.hp, view.foe.fainted - view.mine.fainted


def _new_statuses(before: View, after: View) -> int:
    """Returns new statuses inflicted minus those suffered. Fainting does not count as a cure."""

    def added(then: Team, now: Team) -> int:
        had = {member.number for member in then.members if member.status}
        return sum(bool(member.status) and member.number not in had for member in now.members)

    return added(before.foe, after.foe) - added(before.mine, after.mine)
