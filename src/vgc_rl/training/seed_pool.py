"""Stage 2: clone each teacher into the pool."""

import contextlib
import functools
import hashlib
import logging
import math
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from vgc_rl.config import Config
from vgc_rl.errors import DamagedFileError, UserError
from vgc_rl.files import write_atomically
from vgc_rl.learning import cloning
from vgc_rl.learning.batches import Data, as_batch
from vgc_rl.learning.hardware import Hardware
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.replays.examples import EncodeJob
from vgc_rl.replays.shards import Shard
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.backend import Backend
from vgc_rl.runtime.agent_names import find_checkpoint, is_neural
from vgc_rl.runtime.archive import write_keeping
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.workspace import clone_path, sole_trainer
from vgc_rl.showdown.dex import Dex
from vgc_rl.training.networks import new_network, require_fit, with_turn_head
from vgc_rl.training.ownership import set_run_aside
from vgc_rl.training.teachers import recorded_teachers

log = logging.getLogger(__name__)


def seed_pool(context: RunContext, fresh: bool = False, start: str | None = None) -> None:
    """The clones of neural teachers begin as the agent `start`, if one is named."""
    config = context.config
    if not (shards := recorded_teachers(config)):
        raise UserError(
            f"There are no replays for {config.base_format} in {config.replay_dir}. Record some "
            "with `vgc-rl replay-gen -n 1000` (or `python src/replay_gen.py -n 1000`)."
        )
    Hardware.set_up(config)  # Report a missing device before any file is moved.
    weights = None if start is None else _starting_weights(context, start, shards)
    with sole_trainer(config):
        if fresh:
            set_run_aside(config, clones_too=True)
        origins = {teacher: clone_origin(config, teacher) for teacher in shards}
        for teacher, found in shards.items():
            origin, first = origins[teacher], weights if _is_neural(found) else None
            recipe = _recipe(config, found, first)
            if origin and all(origin.get(key) == now for key, now in recipe.items()):
                log.info("%s is up to date: there are no new replays.", clone_path(config, teacher))
            else:
                workers = context.dispatcher.workers
                clone_teacher(config, context.dex, workers, teacher, found, start=first)


def _starting_weights(context: RunContext, name: str, shards: dict[str, list[Shard]]) -> Checkpoint:
    if not (is_neural(name) and any(map(_is_neural, shards.values()))):
        raise UserError(
            "--from needs a neural agent, and the replays of a neural teacher for it to learn "
            "from. Record those with a command such as `vgc-rl replay-gen --teacher search:latest`."
        )
    weights = find_checkpoint(context.config, context.dex, name)
    weights.source = name
    require_fit(weights, context.config)
    return weights


def _is_neural(shards: Sequence[Shard]) -> bool:
    return bool(shards[0].provenance.agent)


def clone_origin(config: Config, teacher: str) -> dict[str, Any] | None:
    """Returns the clone's `origin`, or None if it is missing or damaged. Raises if the clone has
    another format or shape."""
    path = clone_path(config, teacher)
    if not path.exists():
        return None
    try:
        clone = Checkpoint.load(path)
    except DamagedFileError as error:
        log.warning("%s It will be cloned again.", error)
        return None
    require_fit(clone, config)
    return clone.origin


def clone_teacher(
    config: Config,
    dex: Dex,
    workers: Backend,
    teacher: str,
    shards: Sequence[Shard],
    seconds: float = math.inf,
    start: Checkpoint | None = None,
) -> None:
    hardware = Hardware.set_up(config)
    network = start.network(dex) if start else new_network(config, dex, teacher)
    if _is_neural(shards):
        network = with_turn_head(network, config)
    network.to(hardware.device)
    with _scratch_folder(config.pool_dir / ".encoded") as scratch:
        training, held_out, examples = _encode(
            workers, teacher, shards, network.architecture, scratch
        )
        if not examples:
            log.warning("No usable replays of %s; `vgc-rl replay-gen` records them.", teacher)
            return
        rng = np.random.default_rng(config.rng("cloning", teacher).getrandbits(64))
        network.observe(as_batch(training[0]()))
        seen = 0
        with progress_bar(f"Cloning {teacher}", examples * config.clone_epochs, " examples") as bar:
            steps = cloning.clone(
                network, training, examples, config, rng, seconds, hardware, is_trained=bool(start)
            )
            for size, accuracy in steps:
                bar.set_postfix_str(f"accuracy {accuracy:.0%}", refresh=False)
                bar.update(size)
                seen += size
        fit = cloning.measure(network, held_out)

    sources = [asdict(source) for source in dict.fromkeys(shard.provenance for shard in shards)]
    origin = _recipe(config, shards, start)
    origin |= {"sources": sources, "held_out": fit and fit._asdict()}
    origin["battles"] = sum(shard.battles for shard in shards)
    origin["clone_epochs"] = seen // examples  # Fewer if time ran out, so `seed-pool` redoes it.
    path = clone_path(config, teacher)
    clone = Checkpoint.of(network, config=config.as_text(), origin=origin)
    write_keeping(path.parent, {path.name: clone.to_bytes()})
    log.info("Saved %s, from %s decisions. %s", path, f"{examples:,}", _describe(fit))


def _recipe(config: Config, shards: Sequence[Shard], start: Checkpoint | None) -> dict[str, Any]:
    checksums = sorted(shard.checksum for shard in shards)
    scales = [config.hidden_init_scale, config.policy_init_scale, config.value_init_scale]
    return {
        "shards": checksums,
        "clone_epochs": config.clone_epochs,
        "seed": config.seed,
        "init_scales": None if scales == [1, 1, 1] else scales,  # None matches older clones.
        "first_weights": start and hashlib.sha256(start.to_bytes()).hexdigest()[:16],
    }


def _describe(fit: cloning.Fit | None) -> str:
    if fit is None:
        return "There were too few battles to set any aside."
    return (
        f"On {fit.examples:,} decisions from battles set aside: accuracy {fit.accuracy:.1%}, "
        f"value error {fit.value_error:.2f}."
    )


def _encode(
    workers: Backend,
    teacher: str,
    shards: Sequence[Shard],
    architecture: Architecture,
    scratch: Path,
) -> tuple[list[cloning.Chunk], list[cloning.Chunk], int]:
    """Encode the shards to disk, so that memory does not grow with their number."""
    training: list[cloning.Chunk] = []
    held_out: list[cloning.Chunk] = []
    count, jobs = 0, (EncodeJob(s, s.path.read_bytes(), architecture) for s in shards)
    with progress_bar(f"Reading {teacher}", sum(s.battles for s in shards), " battles") as bar:
        for shard, examples in zip(shards, workers.map(jobs), strict=True):
            if examples.problem:
                log.warning("Skipping a shard: %s", examples.problem)
            for chunks, data in ((training, examples.training), (held_out, examples.held_out)):
                if data:
                    path = scratch / f"{len(training) + len(held_out)}.npz"
                    write_atomically(path, data)
                    chunks.append(functools.partial(_load_chunk, path))
            count += examples.training_count
            bar.update(shard.battles)
    return training, held_out, count


def _load_chunk(path: Path) -> Data:
    with np.load(path) as arrays:
        return dict(arrays)


@contextlib.contextmanager
def _scratch_folder(path: Path) -> Iterator[Path]:
    """A temporary folder at a fixed path, so the next command clears what a killed one left."""
    try:
        yield path
    finally:
        shutil.rmtree(path, ignore_errors=True)
