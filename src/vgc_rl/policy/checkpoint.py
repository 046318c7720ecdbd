"""The checkpoint file: clones, snapshots and the run's own state are all this one format."""

import io
import pickle
import zipfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor

from vgc_rl.encoder.schema import Schema, require_known_columns, schema_for
from vgc_rl.errors import DamagedFileError, UserError
from vgc_rl.files import write_atomically
from vgc_rl.migrations import CHECKPOINT_VERSION, upgrade_checkpoint
from vgc_rl.policy.architecture import ENTITY, OWN, PLANNING, RELATIONAL, Architecture
from vgc_rl.policy.entity_network import EntityNetwork
from vgc_rl.policy.network import PolicyNetwork
from vgc_rl.policy.own_network import OwnNetwork
from vgc_rl.policy.planning_network import PlanningNetwork
from vgc_rl.policy.relational_network import RelationalNetwork
from vgc_rl.policy.token_network import NAMED_AXES
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.borrowing import carried_over
from vgc_rl.teams.packed import OwnTeams

KIND = "vgc-rl checkpoint"


def build_network(
    dex: Dex, architecture: Architecture, schema: Schema | None = None
) -> PolicyNetwork:
    """Builds a network with new weights. `schema` is used only for a user's own network."""
    if architecture.name == OWN:
        return OwnNetwork(dex, architecture, schema or schema_for(dex))
    kinds: dict[str, Callable[[Dex, Architecture], PolicyNetwork]] = {
        ENTITY: EntityNetwork,
        RELATIONAL: RelationalNetwork,
        PLANNING: PlanningNetwork,
    }
    return kinds[architecture.name](dex, architecture)


@dataclass
class Checkpoint:
    format: str
    architecture: Architecture
    schema: Schema
    weights: dict[str, Tensor]
    showdown: str
    """The Showdown version on which it was last trained."""
    config: str = ""
    """The settings that made it, as `.ppoconfig` text."""
    origin: dict[str, Any] = field(default_factory=dict)
    """What it was trained on."""
    training: dict[str, Any] | None = None
    """Optimizer, progress and pool: only in a checkpoint that training can resume."""
    teams: OwnTeams = ()
    """Empty unless it is a specialist."""
    calibrations: dict[str, Any] = field(default_factory=dict)
    """By format, the coach's mapping from these exact weights' values to human win rates."""
    source: str = "The checkpoint"
    """Where it was read from, for messages. Not stored."""

    @classmethod
    def of(cls, network: PolicyNetwork, **details: Any) -> Self:
        weights = {
            name: tensor.to("cpu", copy=True, memory_format=torch.contiguous_format)
            for name, tensor in network.state_dict().items()
        }
        dex = network.dex
        details = {"showdown": dex.package.version} | details
        return cls(dex.format, network.architecture, network.schema, weights, **details)

    def network(self, dex: Dex) -> PolicyNetwork:
        """Builds the network and loads the weights. `dex` may be for another format."""
        shape = self.architecture
        if shape.beliefs and dex.format != self.format:
            shape = replace(shape, beliefs=carried_over(shape.beliefs, dex).to_text())
        try:
            require_known_columns(self.schema, dex, self.source)
            network = build_network(dex, shape, self.schema)
            network.load_state_dict(self.fitted(self.weights, dex))
        except (RuntimeError, LookupError, TypeError, AttributeError) as error:
            if shape.network_class:
                raise UserError(
                    f"The weights of {self.source} do not fit {shape.network_class} as it is now. "
                    f"Restore the class, or start anew with --fresh. {error}"
                ) from error
            raise DamagedFileError(
                f"{self.source} is damaged: its weights do not match its description."
            ) from error
        return network

    def fitted(self, tensors: dict[str, Tensor], dex: Dex) -> dict[str, Tensor]:
        """Maps weight-shaped tensors to the current schema. New columns and ids get zeros."""
        fitted = dict(tensors)
        for name, (dimension, axis) in NAMED_AXES.items():
            if name not in tensors or self.schema[axis] == schema_for(dex)[axis]:
                continue
            stored, wanted = self.schema[axis], schema_for(dex)[axis]
            old = tensors[name].movedim(dimension, 0)
            place = {label: i for i, label in enumerate(stored)}
            with_zero_row = torch.cat([old, torch.zeros_like(old[:1])])
            new = with_zero_row[[place.get(label, len(stored)) for label in wanted]]
            fitted[name] = new.movedim(0, dimension).contiguous()
        return fitted

    def to_bytes(self) -> bytes:
        if not all(tensor.isfinite().all() for tensor in self.weights.values()):
            raise FloatingPointError("a weight is not finite")
        contents = vars(self) | {"architecture": asdict(self.architecture)}
        del contents["source"]
        buffer = io.BytesIO()
        torch.save({"kind": KIND, "version": CHECKPOINT_VERSION, **contents}, buffer)
        return buffer.getvalue()

    def save(self, path: Path) -> None:
        write_atomically(path, self.to_bytes())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.from_bytes(path.read_bytes(), path)
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from error

    @classmethod
    def from_bytes(cls, data: bytes, path: object = "The checkpoint") -> Self:
        contents = _unpack(io.BytesIO(data), path)
        if not isinstance(contents, dict) or contents.pop("kind", None) != KIND:
            raise DamagedFileError(f"{path} is not a vgc-rl checkpoint.")
        try:
            contents = upgrade_checkpoint(contents, path)
            architecture = Architecture.from_stored(contents.pop("architecture"))
            return cls(**contents, architecture=architecture, source=str(path))
        except (KeyError, TypeError, AttributeError) as error:
            raise DamagedFileError(f"{path} is damaged: {error!r}.") from error


def _unpack(data: io.BytesIO, path: object) -> object:
    try:
        # torch does not check the archive's own checksums.
        if broken := zipfile.ZipFile(data).testzip():
            raise zipfile.BadZipFile(f"bad checksum in {broken}")
        data.seek(0)
        return torch.load(data, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise DamagedFileError(
            f"{path} holds more than weights and plain data, so it was not opened."
        ) from error
    except Exception as error:  # A damaged file can raise any kind of exception.
        raise DamagedFileError(f"{path} is damaged or is not a checkpoint ({error}).") from error
