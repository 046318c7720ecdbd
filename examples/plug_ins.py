"""One of each kind of plug-in. From the folder above this one:

vgc-rl run --config examples/plug_ins.ppoconfig
"""

import random
from collections.abc import Mapping

from torch import Tensor

from vgc_rl.actor_critic import Evaluation
from vgc_rl.plug_in_types import Choice, View


def reward(before: View, after: View) -> float:
    """The result, and a little for each knock-out along the way."""

    def lead(view: View) -> int:
        return view.foe.fainted - view.mine.fainted

    return (after.result or 0.0) + 0.1 * (lead(after) - lead(before))


def early_end(view: View) -> bool:
    """Leave a battle that is as good as decided to the value head."""
    return abs(view.mine.hp - view.foe.hp) > 2.5


FEATURES = {
    "hp_lead": lambda view: (view.mine.hp - view.foe.hp) / 4,
    "sleeping_foes": lambda view: sum(member.status == "slp" for member in view.foe.members),
}


def values_in_range(batch: Mapping[str, Tensor], evaluation: Evaluation) -> Tensor:
    """With the reward above, no return can be further from 0 than 1.4."""
    return (evaluation.values.abs() - 1.4).relu().square()


def mirrors_first(
    first: list[str], second: list[str], rng: random.Random, iteration: int
) -> tuple[str, str]:
    """Mirror matches at the start, where no win is owed to the better team."""
    team = rng.choice(first)
    return team, team if iteration < 20 and team in second else rng.choice(second)


def timid(view: View, choices: list[Choice], rng: random.Random) -> Choice:
    """Protects whenever it can on odd turns."""
    guarded = [choice for choice in choices if "protect" in choice.moves]
    return rng.choice(guarded if guarded and view.turn % 2 else choices)
