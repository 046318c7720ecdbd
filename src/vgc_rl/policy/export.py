"""An agent as a folder for sharing: safetensors, and JSON that describes them."""

import json
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError

from vgc_rl.errors import DamagedFileError
from vgc_rl.files import read_text
from vgc_rl.migrations import EXPORT_VERSION, upgrade_export
from vgc_rl.policy.architecture import Architecture
from vgc_rl.policy.checkpoint import Checkpoint

KIND = "vgc-rl export"
WEIGHTS, DESCRIPTION = "model.safetensors", "config.json"
MAX_BYTES = 16 * 1024 * 1024
PRETRAINED_FOLDER = Path(__file__).parent / "pretrained"
PEOPLE_FOLDER = Path(__file__).parent / "people"


def export_files(checkpoint: Checkpoint) -> dict[str, bytes]:
    description = {
        "kind": KIND,
        "version": EXPORT_VERSION,
        "format": checkpoint.format,
        "showdown": checkpoint.showdown,
        "architecture": asdict(checkpoint.architecture),
        "config": checkpoint.config,
        "teams": checkpoint.teams,
        "calibrations": checkpoint.calibrations,
        "schema": checkpoint.schema,
    }
    return {
        WEIGHTS: safetensors.torch.save(checkpoint.weights),
        DESCRIPTION: json.dumps(description).encode(),
    }


def read_export(folder: Path, source: str) -> Checkpoint:
    """Reads an exported agent. `source` is the user's name for it, for messages."""
    try:
        stored = json.loads(read_text(folder / DESCRIPTION, MAX_BYTES))
        if stored.get("kind") != KIND:
            raise DamagedFileError(f"{source} is not an agent that vgc-rl exported.")
        weights = safetensors.torch.load_file(folder / WEIGHTS)
        stored = upgrade_export(stored | {"weights": weights}, source)
        return Checkpoint(
            stored["format"],
            Architecture.from_stored(stored["architecture"]),
            stored["schema"],
            stored["weights"],
            stored["showdown"],
            stored["config"],
            teams=tuple(map(str, stored["teams"])),
            calibrations=dict(stored.get("calibrations", {})),
            source=source,
        )
    except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
        raise DamagedFileError(f"{source} is damaged: {error!r}.") from error
