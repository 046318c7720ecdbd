"""The learner's device, thread count and floating-point precision."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import torch

from vgc_rl.config import Config
from vgc_rl.errors import UserError


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    threads: int = 1
    mixed_precision: bool = False

    @classmethod
    def set_up(cls, config: Config) -> Self:
        """Picks the device, and sets torch's threads and determinism for the whole process."""
        device = torch.device(_device_name(config.device))
        torch.set_num_threads(config.n_jobs)
        if config.deterministic:
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        if config.deterministic != torch.are_deterministic_algorithms_enabled():
            torch.use_deterministic_algorithms(config.deterministic)
        mixed = config.mixed_precision
        if mixed is None:
            mixed = device.type == "cuda" and torch.cuda.is_bf16_supported(False)
        return cls(device, config.n_jobs, mixed)

    def precision(self) -> torch.autocast:
        """Returns the autocast context. bfloat16 has float32's range, so needs no loss scaling."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed_precision)


CPU = Hardware(torch.device("cpu"))


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


_IS_PRESENT: dict[str, Callable[[], bool]] = {
    "cuda": lambda: torch.cuda.is_available(),
    "mps": lambda: torch.backends.mps.is_available(),
    "cpu": lambda: True,
}


def _device_name(wanted: str) -> str:
    if wanted == "auto":
        return next(name for name in _IS_PRESENT if not _fault_of(name))
    require_device("device", wanted)
    return wanted


def require_device(key: str, name: str) -> None:
    """Raises if torch cannot use the device. `key` is the setting to name in the error."""
    if fault := _fault_of(name):
        raise UserError(f"{key}={name}, but torch {torch.__version__} {fault}. Set {key}=cpu.")


def _fault_of(name: str) -> str | None:
    if not _IS_PRESENT[name]():
        is_built = getattr(torch.backends, name).is_built()
        return "finds no such device here" if is_built else "was built without it"
    try:  # torch also finds cards that are too old or too new for its kernels.
        torch.ones(1, device=name).add(1).item()
    except RuntimeError as error:
        return f"cannot run on it ({str(error).splitlines()[0]})"
    return None
