"""What the learner leans towards where its advantages say little.

In a position that is won, or lost, every choice has the same advantage, and the entropy bonus alone
would make play there random.
"""

import torch
from torch import Tensor

from vgc_rl.battle.blunders import hinders
from vgc_rl.config import Config
from vgc_rl.encoder import columns
from vgc_rl.encoder.schema import schema_for
from vgc_rl.learning import losses
from vgc_rl.learning.batches import Batch
from vgc_rl.learning.ppo import Penalty
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.showdown.dex import Dex

_READ = [
    columns.OPTION.index(name)
    for name in ("futile", "at_ally", "ally_damage", "deals", "protect_odds", "switch")
]


class Leanings:
    """Towards `people`, the clone of their games, and away from plain blunders."""

    def __init__(
        self, config: Config, dex: Dex, device: torch.device, people: PolicyNetwork | None
    ) -> None:
        self._config, self._people = config, people and people.to(device)
        self._hindering = hindering_moves(dex).to(device)

    def penalties(self, rate: float, batch: Batch, log_probs: Tensor) -> list[Penalty]:
        """The pull towards people fades with the learning `rate`, as does the updates' noise."""
        config, found = self._config, []
        if config.blunder_coef:
            expected = (log_probs.softmax(1) * likely_blunders(batch, self._hindering)).sum(1)
            found.append(Penalty("blunders", config.blunder_coef, expected))
        if self._people:
            with torch.no_grad():
                theirs = self._people(batch)[0].log_softmax(1)
            weight = config.human_coef * rate / config.lr
            found.append(Penalty("human_kl", weight, losses.divergence(log_probs, theirs)))
        return found


def hindering_moves(dex: Dex) -> Tensor:
    """A mask, by move in the vocabulary."""
    moves = (dex.moves.get(name) for name in schema_for(dex)["moves"])
    return torch.tensor([bool(move and hinders(move)) for move in moves])


def likely_blunders(batch: Batch, hindering: Tensor) -> Tensor:
    """How many of each pair's two options [batch, 900] look like blunders, by their features."""
    options = batch["options"][..., _READ].float().unflatten(1, (2, -1))
    futile, at_ally, ally_damage, deals, protects, switches = options.unbind(3)
    is_hindering = hindering[batch["option_ids"][..., 2].long()].view_as(futile)
    harms = (1 - futile) * ((ally_damage > deals) | (at_ally.bool() & is_hindering))
    is_exposed = protects + switches == 0
    # [batch, slot, that slot's option, its ally's option]
    blunders: Tensor = futile[..., None] + harms[..., None] * is_exposed.flip(1)[:, :, None]
    return (blunders[:, 0] + blunders[:, 1].mT).flatten(1)
