"""Finds the faults of a config's plug-ins and extras before any work is done."""

from vgc_rl import plug_ins
from vgc_rl.policy.architecture import Architecture
from vgc_rl.stages import hub
from vgc_rl.stages.agent_names import find_agent
from vgc_rl.stages.setting import Setting


def require_ready_to_train(setting: Setting) -> None:
    config = setting.config
    _ = setting.hardware, setting.my_teams, Architecture.of(config)
    for name in filter(None, (config.reward, config.early_end, config.team_sampler)):
        plug_ins.load_function(name)
    if config.opponent:
        find_agent(setting, config.opponent, greedy=False)
    if config.wandb_project:
        plug_ins.require_extra("wandb", "wandb_project")
    if config.hub_repo:
        hub.require_login(config.hub_repo)
