"""All three stages within a time budget, skipping what is done."""

import itertools
import logging
import time
from collections.abc import Sequence
from typing import Any

from vgc_rl.agents.roster import TEACHERS, YARDSTICK
from vgc_rl.config import Config
from vgc_rl.config.resuming import ConfigFiles
from vgc_rl.evaluation.matches import Pairing, play_pairing
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.replays.shards import Provenance, Shard
from vgc_rl.runtime import workspace
from vgc_rl.runtime.agent_names import find_agent
from vgc_rl.runtime.checkpoints import load_latest
from vgc_rl.runtime.context import RunContext
from vgc_rl.training import ownership, replay_gen, seed_pool, train_loop
from vgc_rl.training.monitor import Callback
from vgc_rl.training.networks import require_fit
from vgc_rl.training.readiness import require_ready_to_train
from vgc_rl.training.run_state import starting_teacher
from vgc_rl.training.teachers import Teacher, recorded_teachers, usable_shards

BATTLES_A_MINUTE = 300
"""Battles of the starting teacher to record for each minute of the budget."""
MOST_BATTLES = 4000
LESSER_TEACHERS_SHARE = 0.1
"""The other teachers' battles and time, relative to the starting one's: they are only opponents."""
RECORDING_SHARE = 0.2
CLONING_SHARE = 0.12
"""The largest shares of the budget for recording and cloning. Only a slow machine reaches them."""
LEAST_CLONING_SECONDS = 5
OTHERS_BATTLES_A_MINUTE = 1000
OTHERS_CLONING_SHARE = 0.2
"""The battles and time for cloning human games, and each agent that the user has recorded."""

log = logging.getLogger(__name__)


def run(
    context: RunContext,
    started: float,
    minutes: float,
    fresh: bool = False,
    config_files: ConfigFiles | None = None,
    callback: Callback | None = None,
) -> bool:
    """`started` is the `time.monotonic()` from which the budget counts. Returns as `train` does."""
    config = context.config
    with workspace.sole_trainer(config):
        log.info("%s, with %s to train on.", config.format, context.teams.describe_training())
        require_ready_to_train(config, context.dex, context.teams)
        _ = context.teams.held_out  # Load them now, so that an error shows before training.
        if fresh:
            ownership.set_run_aside(config, clones_too=True)
        if checkpoint := load_latest(config):
            require_fit(checkpoint, config)
            ownership.require_whole_pool(config, checkpoint)
        record_and_clone(context, minutes)
        deadline = started + 60 * minutes
        return train_loop.train(context, deadline, config_files=config_files, callback=callback)


def final_score(context: RunContext, minutes: float) -> tuple[MatchScore, str]:
    """Returns `latest`'s score against the yardstick on held-out teams, and a sentence about it."""
    config, teams = context.config, context.teams
    agent = find_agent(config, context.dex, "latest", config.eval_mode == "greedy")
    pairing = Pairing.of(agent, YARDSTICK, teams, others=teams.held_out)
    battles = 2 * max(10, min(250, round(20 * minutes)))
    score = play_pairing(config, context.dispatcher, pairing, battles, "Final score")
    held = pairing.describe_teams(teams.describe_held_out())
    return score, f"{score.describe('latest', YARDSTICK)} {held}."


def record_and_clone(context: RunContext, minutes: float) -> None:
    """The first two stages, sized for a run of that length."""
    config = context.config
    _clone_other_teachers(context, minutes)
    start = starting_teacher(config)
    for teacher in TEACHERS:
        share = 1.0 if teacher == start else LESSER_TEACHERS_SHARE
        wanted = max(20, round(share * min(MOST_BATTLES, BATTLES_A_MINUTE * minutes)))
        scripted = Teacher.named(config, context.dex, teacher)
        provenance = scripted.provenance(config, context.teams)
        origin = seed_pool.clone_origin(config, teacher)
        shards = _matching_shards(config, provenance)
        recorded = sum(shard.battles for shard in shards)
        if origin and _is_made_from(origin, provenance, shards):
            log.info("%s is already cloned.", teacher)
            if teacher == start and 0 < recorded < wanted / 4:
                log.warning(
                    "This run began from only %d recorded battles, where this budget would record "
                    "%d. If it was just a trial, `vgc-rl run --fresh` will end up stronger.",
                    recorded,
                    wanted,
                )
            continue
        seconds = 60 * minutes * share
        if recorded < wanted:
            deadline = time.monotonic() + RECORDING_SHARE * seconds
            replay_gen.record(context, scripted, wanted - recorded, deadline)
            shards = _matching_shards(config, provenance)
        workers = context.dispatcher.workers
        cloning_seconds = max(LEAST_CLONING_SECONDS, CLONING_SHARE * seconds)
        seed_pool.clone_teacher(config, context.dex, workers, teacher, shards, cloning_seconds)


def _clone_other_teachers(context: RunContext, minutes: float) -> None:
    """Clones human games and any agent that the user has recorded, unless already cloned. It uses
    as many of the newest battles as time allows."""
    config = context.config
    for teacher, shards in recorded_teachers(config).items():
        if teacher in TEACHERS or seed_pool.clone_origin(config, teacher) is not None:
            continue
        totals = itertools.accumulate(shard.battles for shard in reversed(shards))
        enough = sum(total < OTHERS_BATTLES_A_MINUTE * minutes for total in totals) + 1
        seconds = max(LEAST_CLONING_SECONDS, OTHERS_CLONING_SHARE * 60 * minutes)
        workers, newest = context.dispatcher.workers, shards[::-1][:enough]
        seed_pool.clone_teacher(config, context.dex, workers, teacher, newest, seconds)


def _matching_shards(config: Config, provenance: Provenance) -> list[Shard]:
    shards = usable_shards(config, provenance.teacher)
    return [shard for shard in shards if shard.provenance == provenance]


def _is_made_from(origin: dict[str, Any], provenance: Provenance, shards: Sequence[Shard]) -> bool:
    checksums = {shard.checksum for shard in shards}
    sources = [Provenance(**source) for source in origin.get("sources", ())]
    return provenance in sources and checksums <= set(origin["shards"])
