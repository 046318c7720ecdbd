"""Makes networks for a config, and checks that stored ones fit it."""

import torch

from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.policy.network import Architecture, PolicyNetwork
from vgc_rl.stages.setting import Setting


def new_network(setting: Setting, purpose: str) -> PolicyNetwork:
    config = setting.config
    torch.manual_seed(setting.rng("weights", purpose).getrandbits(63))
    return PolicyNetwork(setting.dex, Architecture(config.width, config.attention_layers))


def _differences(checkpoint: Checkpoint, config: Config) -> list[str]:
    """The settings that `checkpoint` needs and `config` lacks."""
    stored = {
        "format": (checkpoint.format, config.base_format),
        "width": (checkpoint.architecture.width, config.width),
        "attention_layers": (checkpoint.architecture.attention_layers, config.attention_layers),
    }
    return [f"{key}={old} (now {new})" for key, (old, new) in stored.items() if old != new]


def require_fit(checkpoint: Checkpoint, config: Config) -> None:
    if found := _differences(checkpoint, config):
        raise UserError(
            f"{checkpoint.source} was made with {' and '.join(found)}. To go on with it, set that "
            "back. To start anew, use `vgc-rl run --fresh` or `vgc-rl seed-pool --fresh`, which "
            "move the old run aside; or work in another folder."
        )
