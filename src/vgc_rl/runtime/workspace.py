"""The paths of a run's files, and the locks that guard them."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from vgc_rl.config import Config
from vgc_rl.errors import UserError

CLONE_PATTERN = "seed_*.pt"
SNAPSHOT_PATTERN = "snapshot_*.pt"
FORK_START = "start"
"""Used in place of a teacher's name in the clone file of a forked run's starting agent."""


def clone_path(config: Config, teacher: str) -> Path:
    return config.pool_dir / CLONE_PATTERN.replace("*", teacher)


def teacher_of(clone: Path) -> str:
    return clone.stem.partition("_")[2]


def snapshot_names(iteration: int) -> Iterator[str]:
    """Yields a snapshot's usual file name, and then numbered alternatives in case it is taken."""
    yield SNAPSHOT_PATTERN.replace("*", f"{iteration:06d}")
    for number in itertools.count(2):
        yield SNAPSHOT_PATTERN.replace("*", f"{iteration:06d}_{number}")


def snapshot_iteration(name: str) -> int:
    return int(Path(name).stem.split("_")[1])


def previous_checkpoint(config: Config) -> Path:
    path = config.checkpoint_path
    return path.with_name(f"{path.stem}.previous{path.suffix}")


def best_checkpoint(config: Config) -> Path:
    path = config.checkpoint_path
    return path.with_name(f"{path.stem}.best{path.suffix}")


def finished_checkpoint(config: Config, iteration: int | str) -> Path:
    """Returns the path where a finished run's agent is kept if it trains on. `*` gives a glob."""
    path = config.checkpoint_path
    return path.with_name(f"{path.stem}.episode-{iteration}{path.suffix}")


def target_path(config: Config) -> Path:
    """Returns the path of the frozen agent that an exploiter trains against."""
    return config.pool_dir / "target.pt"


def named_run(config: Config, name: str) -> Config:
    """Returns the config of the run `name`, whose own folders are beside the main run's."""
    folder = config.checkpoint_path.parent / name
    taken = (config.pool_dir.name, config.run_dir.name, config.checkpoint_path.name)
    if not re.fullmatch(r"\w[\w-]{0,199}", name) or name.lower() in map(str.lower, taken):
        raise UserError(
            f"{name!r} cannot name a run. Use letters, digits, - and _, and none of "
            f"{', '.join(taken)}."
        )
    paths = {
        "checkpoint_path": folder / config.checkpoint_path.name,
        "pool_dir": folder / "pool",
        "run_dir": config.run_dir.parent / name,
    }
    return config.model_copy(update=paths)


def sole_trainer(config: Config) -> contextlib.AbstractContextManager[None]:
    """Returns the lock that must be held to write the checkpoint or the pool."""
    checkpoint = config.checkpoint_path
    locks = config.pool_dir / ".lock", checkpoint.with_name(f".{checkpoint.name}.lock")
    return _holding(locks, "training or cloning", "checkpoint_path, pool_dir and run_dir")


def sole_curve_writer(config: Config) -> contextlib.AbstractContextManager[None]:
    return _holding((config.run_dir / ".lock",), "training", "run_dir")


def sole_recorder(config: Config) -> contextlib.AbstractContextManager[None]:
    return _holding((config.replay_dir / ".lock",), "recording", "replay_dir")


@contextlib.contextmanager
def _holding(paths: tuple[Path, ...], activity: str, keys: str) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for path in paths:
            # The system frees the lock when its holder dies. One object a path makes it reentrant.
            try:
                stack.enter_context(FileLock(path.resolve(), timeout=0, is_singleton=True))
            except Timeout:
                raise UserError(
                    f"Another vgc-rl is {activity} in {path.parent}. Stop it, work in another "
                    f"folder, or give this one its own {keys}."
                ) from None
            except OSError as error:
                raise UserError(f"Cannot write in {path.parent}: {error.strerror}.") from error
        yield
