"""Checks a config's teams, device, plug-ins and extras before any work is done."""

from vgc_rl import plug_ins
from vgc_rl.config import Config
from vgc_rl.learning.hardware import Hardware
from vgc_rl.runtime import hub
from vgc_rl.runtime.agent_names import find_agent
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.training.networks import new_network


def require_ready_to_train(config: Config, dex: Dex, teams: TeamLibrary) -> None:
    _ = teams.training, teams.mine, teams.usage, Hardware.set_up(config)
    in_workers = config.reward, config.early_end, config.extra_features, config.network_class
    plug_ins.require_importable(in_workers)
    new_network(config, dex, "a trial")
    for name in filter(
        None, (config.reward, config.early_end, config.team_sampler, config.extra_loss)
    ):
        plug_ins.load_function(name)
    if config.opponent:
        find_agent(config, dex, config.opponent, greedy=False)
    if config.wandb_project:
        plug_ins.require_extra("wandb", "wandb_project")
    if config.hub_repo:
        hub.require_login(config.hub_repo)
