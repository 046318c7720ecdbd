"""The plain blunders among a batch's pairs, by their features, for PPO to steer away from.

In a position that is won, or lost, every choice has the same advantage, and the entropy bonus alone
would make play there random.
"""

import torch
from torch import Tensor

from vgc_rl.battle.blunders import hinders
from vgc_rl.encoder import columns
from vgc_rl.encoder.schema import schema_for
from vgc_rl.learning.batches import Batch
from vgc_rl.showdown.dex import Dex

_READ = [
    columns.OPTION.index(name)
    for name in ("futile", "at_ally", "ally_damage", "deals", "protect_odds", "switch")
]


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
