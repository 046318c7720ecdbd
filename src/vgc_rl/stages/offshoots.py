"""Runs of their own: an agent fine-tuned, or a best response to a frozen one."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vgc_rl.agents.roster import HEURISTICS, TEACHERS
from vgc_rl.config import Config
from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.stages import workspace
from vgc_rl.stages.agent_names import find_agent, find_checkpoint, find_target, is_neural
from vgc_rl.stages.evaluation import Pairing, play_pairings
from vgc_rl.stages.run_state import STARTING_SEED, load_latest
from vgc_rl.stages.setting import Setting

REPORT_BATTLES_PER_EVAL_BATTLE = 16

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Offshoot:
    start: str | None
    target: str | None
    name: str | None

    def run_name(self, config: Config) -> str:
        if self.name:
            return self.name
        parts = [f"exploit-{_slug(self.target)}"] if self.target else []
        if config.my_team:
            parts.append(f"specialist-{_slug(config.my_team.name)}")
        if self.start:
            parts.append(f"from-{_slug(self.start)}")
        return "-".join(parts)


def _slug(name: str) -> str:
    name = Path(name).stem if Path(name).suffix else name
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:40]


def open_offshoot(setting: Setting, offshoot: Offshoot, fresh: bool) -> None:
    """Switch to its run. A new one gets copies of its agents, which nothing can then move."""
    name = offshoot.run_name(setting.config)
    config = workspace.named_run(setting.config, name)
    latest = None if fresh else load_latest(config)
    if latest:
        _require_same_lineage(name, latest, offshoot)
        log.info("Going on with %s, whose agents are as they were when it began.", name)
    else:
        latest = _plant(setting, config, offshoot, fresh)
        log.info("This run is %s: its agents are %s/latest and %s/best.", name, name, name)
    if config.extra_features != latest.architecture.extra_features:
        raise UserError(
            f"The agent was made with extra_features={latest.architecture.extra_features or ''}, "
            "and a network's inputs cannot change in training."
        )
    setting.switch_run(config.model_copy(update=latest.architecture.settings()))


def _plant(setting: Setting, config: Config, offshoot: Offshoot, fresh: bool) -> Checkpoint:
    target = offshoot.target
    if target and target not in HEURISTICS and not is_neural(target):
        raise UserError(f"To train against code of your own, set opponent={target} instead.")
    frozen = find_checkpoint(setting, target) if target and is_neural(target) else None
    start_name = offshoot.start or (target if frozen and target else STARTING_SEED)
    start = frozen if frozen and start_name == target else weights_of(setting, start_name)
    start.origin = {"started_from": start_name, "exploits": target}
    if target and target.startswith("simple_heuristic"):
        log.warning("This agent's win rate against %s will say nothing of its strength.", target)
    with workspace.sole_trainer(config):
        if fresh:
            workspace.set_run_aside(config, seeds_too=True)
        if frozen:
            frozen.save(workspace.target_path(config))
        start.save(workspace.seed_path(config, workspace.OFFSHOOT_SEED))
    return start


def weights_of(setting: Setting, name: str) -> Checkpoint:
    if is_neural(name):
        return find_checkpoint(setting, name)
    if name not in TEACHERS:
        raise UserError(
            f"{name} has no weights to start from. Name a neural agent, or a teacher to start from "
            f"its clone: {', '.join(TEACHERS)}."
        )
    path = workspace.seed_path(setting.config, name)
    if not path.exists():
        raise UserError(
            f"Starting from {name} needs its clone, {path}. `vgc-rl replay-gen` and `vgc-rl "
            "seed-pool` make it."
        )
    return find_checkpoint(setting, str(path))


def _require_same_lineage(name: str, latest: Checkpoint, offshoot: Offshoot) -> None:
    for flag, key, wanted in (
        ("--from", "started_from", offshoot.start),
        ("--exploit", "exploits", offshoot.target),
    ):
        if wanted and wanted != (stored := latest.origin.get(key)):
            began = f"with {flag} {stored}" if stored else f"without {flag}"
            raise UserError(
                f"The run {name} began {began}. Give this one another --name, or move that one "
                "aside with --fresh."
            )


def exploit_report(setting: Setting) -> Iterator[str]:
    """How far an exploiter got, on the validation teams. Nothing for any other run."""
    config, latest = setting.config, load_latest(setting.config)
    target = latest and latest.origin.get("exploits")
    if not target or not config.eval_battles:
        return
    for mode in ("sampled", "greedy"):
        greedy = mode == "greedy"
        a, b = find_agent(setting, "latest", greedy), find_target(setting, target, greedy)
        pairing = Pairing(a, b, setting.validation_teams, setting.my_teams)
        battles = REPORT_BATTLES_PER_EVAL_BATTLE * config.eval_battles
        [score] = play_pairings(setting, [pairing], battles)
        yield f"{score.describe('The exploiter', target)} on the validation teams, {mode}."
