"""Makes networks for a config, and checks that stored ones fit it."""

from dataclasses import asdict

import torch

from vgc_rl.config import Config, value_text
from vgc_rl.errors import UserError
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.stages.setting import Setting


def new_network(setting: Setting, purpose: str) -> PolicyNetwork:
    """Drawn on the CPU, so that every device starts from the same weights."""
    config = setting.config
    torch.manual_seed(setting.rng("weights", purpose).getrandbits(63))
    network = PolicyNetwork(setting.dex, Architecture.of(config))
    network.rescale(config.hidden_init_scale, config.policy_init_scale, config.value_init_scale)
    return network.to(setting.hardware.device)


def require_fit(checkpoint: Checkpoint, config: Config) -> None:
    """For training on from it."""
    stored = {"format": checkpoint.format, **asdict(checkpoint.architecture)}
    wanted = {"format": config.base_format, **asdict(Architecture.of(config))}
    if found := [
        f"{key}={value_text(stored[key])} (now {value_text(now) or 'unset'})"
        for key, now in wanted.items()
        if stored[key] != now
    ]:
        raise UserError(
            f"{checkpoint.source} was made with {' and '.join(found)}. To go on with it, set that "
            "back. To start anew, use `vgc-rl run --fresh` or `vgc-rl seed-pool --fresh`, which "
            "move the old run aside; or work in another folder."
        )


def require_playable(checkpoint: Checkpoint, config: Config) -> None:
    if checkpoint.format != config.base_format:
        raise UserError(
            f"{checkpoint.source} was trained for {checkpoint.format}, not {config.base_format}. "
            f"Add --set format={checkpoint.format}."
        )
    # Only the user's own settings may name code to run, never a file from elsewhere.
    if (code := checkpoint.architecture.extra_features) not in (None, config.extra_features):
        raise UserError(
            f"{checkpoint.source} reads features from the code {code!r}. If you have that code "
            "and trust it, set extra_features to its name."
        )
