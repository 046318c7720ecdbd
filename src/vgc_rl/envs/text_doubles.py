"""A VGC battle, for the text environment."""

import random
from collections.abc import Mapping
from typing import Any

from vgc_rl.agents.seat import JointAction
from vgc_rl.battle.choices import Kind, Option
from vgc_rl.battle.view import View
from vgc_rl.config import Config
from vgc_rl.envs.stepped_battles import SteppedBattles
from vgc_rl.envs.text_actions import Action, IllegalActionError, match
from vgc_rl.reporting.narration import narrate

SLOTS = ("slot_1", "slot_2")


class Doubles:
    keys = SLOTS
    instructions = (
        'You are playing a Pokémon double battle. Answer with one JSON object, {"slot_1": ACTION, '
        '"slot_2": ACTION}, copying each ACTION from that slot\'s valid actions. The two may not '
        'name the same Pokémon. Where an action has "gimmick", the move comes with Mega Evolution '
        "or Terastallization, which only one Pokémon may use in a battle."
    )

    def __init__(self, config: Config, opponent: str) -> None:
        # The text environment's referee applies these two, in singles as well.
        plain = config.model_copy(update={"reward": None, "early_end": None})
        self._battles = SteppedBattles(plain, opponent)
        self.dex, self.close = self._battles.dex, self._battles.close

    def start(self, rng: random.Random) -> None:
        self._battle = self._battles.start(rng, held=(0,))
        self._seat, self._steps_told = self._battle.game.seats[0], 0

    def view(self) -> View:
        return self._battle.view(0)

    def news(self) -> list[str]:
        steps, self._steps_told = self._seat.steps[self._steps_told :], len(self._seat.steps)
        return narrate((line for step in steps for line in step.lines), self._seat.role)

    def valid_actions(self) -> dict[str, list[Action]]:
        return {
            name: [self._describe(slot, option) for option in self._seat.choices.slots[slot]]
            for slot, name in enumerate(SLOTS)
        }

    def play(self, wish: Mapping[str, Any]) -> Action:
        """Plays `wish` and returns its canonical form. If illegal, it raises and plays nothing."""
        picked = []
        for name, offered in self.valid_actions().items():
            try:
                is_forced = len(offered) == 1 and name not in wish
                picked.append(0 if is_forced else match(wish.get(name), offered))
            except IllegalActionError as error:
                raise IllegalActionError(f"{name}: {error}") from None
        if not self._seat.choices.allows(*picked):
            raise IllegalActionError("Those two actions cannot be played together.")
        return self._send(*picked)

    def play_any(self, rng: random.Random) -> Action:
        return self._send(*rng.choice(self._seat.choices.pairs()))

    def _send(self, first: int, second: int) -> Action:
        offered = self.valid_actions()
        self._battles.play({self._battle: {0: JointAction(first, second)}})
        return {name: offered[name][i] for name, i in zip(SLOTS, (first, second), strict=True)}

    def _describe(self, slot: int, option: Option) -> Action:
        state = self._seat.state
        if option.kind is Kind.PASS:
            return {"action": "pass"}
        if option.kind is not Kind.MOVE:
            names = ", ".join(state.mine.party[member].base.name for member in option.members)
            return {"action": option.kind.name.lower(), "choice": names}
        move = self.dex.moves.get(option.move)
        action: Action = {"action": "move", "choice": move.name if move else "Recharge"}
        if option.target:
            own = "self" if option.target == -1 - slot else "ally"
            action["target"] = f"foe {option.target}" if option.target > 0 else own
        return action | {"gimmick": True} if option.gimmick else action
