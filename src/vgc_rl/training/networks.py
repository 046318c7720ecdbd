"""Makes networks for a config, and checks that stored ones fit it."""

from dataclasses import asdict, replace

import torch

from vgc_rl.config import Config
from vgc_rl.config.settings import value_text
from vgc_rl.errors import UserError
from vgc_rl.policy.architecture import PLANNING, RELATIONAL, Architecture
from vgc_rl.policy.checkpoint import Checkpoint, build_network
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.policy.shortlist import SHORTLIST
from vgc_rl.policy.token_network import TokenNetwork
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage_files import usage_text


def new_network(config: Config, dex: Dex, purpose: str) -> PolicyNetwork:
    """Builds a new network on the CPU, so that every device starts from the same weights."""
    torch.manual_seed(config.rng("weights", purpose).getrandbits(63))
    network = build_network(dex, Architecture.of(config, usage_text(dex, config.usage)))
    if isinstance(network, TokenNetwork):
        network.rescale(config.hidden_init_scale, config.policy_init_scale, config.value_init_scale)
    return network


def with_turn_head(network: PolicyNetwork, config: Config) -> PolicyNetwork:
    """Adds a turn head to a relational network, without changing how it plays.

    The head learns from advantages, so a clone has one only if its teacher is neural.
    """
    if network.architecture.name != RELATIONAL:
        return network
    torch.manual_seed(config.rng("weights", "turn head").getrandbits(63))
    shape = replace(network.architecture, name=PLANNING, shortlist=SHORTLIST)
    grown = build_network(network.dex, shape)
    grown.load_state_dict(network.state_dict(), strict=False)
    return grown


def require_fit(checkpoint: Checkpoint, config: Config) -> None:
    """Raises unless the checkpoint's format and architecture let it train under `config`."""
    stored = {"format": checkpoint.format, **asdict(checkpoint.architecture)}
    wanted = {"format": config.base_format, **asdict(Architecture.of(config))}
    if found := [
        f"{key}={value_text(stored[key])} (now {value_text(now) or 'unset'})"
        for key, now in wanted.items()
        if stored[key] != now and key not in ("name", "shortlist", "beliefs")  # Kept as stored.
    ]:
        raise UserError(
            f"{checkpoint.source} was made with {' and '.join(found)}. To go on with it, set that "
            "back. To start anew, use `vgc-rl run --fresh` or `vgc-rl seed-pool --fresh`, which "
            "move the old run aside; or work in another folder."
        )
