"""`Config`: all the groups of settings under flat keys, with the checks that span several keys."""

import random
from pathlib import Path
from typing import Any, Self

from pydantic import AliasChoices, ValidationInfo, field_validator, model_validator

import vgc_rl.config.groups as groups
from vgc_rl.config.cores import usable_cores
from vgc_rl.config.format_names import single_games

MAX_ENVS_PER_CORE = 4
NETWORK_PRESETS = {
    "small": {"width": 64, "attention_layers": 1},
    "large": {"width": 256, "attention_layers": 4},
}


# pydantic lists the fields of the last base first.
class Config(
    groups.LocationSettings,
    groups.OutputSettings,
    groups.SearchSettings,
    groups.PlugInSettings,
    groups.EvaluationSettings,
    groups.OpponentSettings,
    groups.PpoSettings,
    groups.NetworkSettings,
    groups.MachineSettings,
    groups.BattleSettings,
):
    """The settings that every stage reads. It is frozen."""

    @property
    def base_format(self) -> str:
        """The format that battles are played in: a best-of-three trains as single games."""
        return single_games(self.format)

    @field_validator("num_envs")
    @classmethod
    def _fits_the_cores(cls, num_envs: int) -> int:
        if num_envs > MAX_ENVS_PER_CORE * usable_cores():
            raise ValueError(
                f"that is far more subprocesses than the {usable_cores()} cores here; to play "
                "more battles at once, raise concurrent_battles"
            )
        return num_envs

    @field_validator("opponent")
    @classmethod
    def _is_not_the_yardstick(cls, opponent: str | None) -> str | None:
        if opponent in ("simple_heuristic", "simple_heuristic_mega"):
            raise ValueError("agents are judged against it, so it is never trained against")
        return opponent

    @field_validator("gamma_half_life")
    @classmethod
    def _replaces_gamma(cls, half_life: float | None, info: ValidationInfo) -> float | None:
        if half_life and info.data.get("gamma", 1) != 1:
            raise ValueError("gamma is set too, and a run has one discount")
        return half_life

    @field_validator("ray_address")
    @classmethod
    def _needs_ray(cls, address: str | None, info: ValidationInfo) -> str | None:
        if address and info.data.get("backend") == "local":
            raise ValueError("it needs backend=ray")
        return address

    @field_validator("central_inference")
    @classmethod
    def _needs_local_workers(cls, is_central: bool, info: ValidationInfo) -> bool:
        if is_central and info.data.get("backend") == "ray":
            raise ValueError("it needs backend=local; on a cluster, each worker infers for itself")
        return is_central

    @model_validator(mode="after")
    def _workers_can_use_their_device(self) -> Self:
        if self.worker_device != "cpu" and (self.central_inference or self.backend == "ray"):
            raise ValueError("worker_device needs backend=local, and central_inference off")
        return self

    @model_validator(mode="after")
    def _own_network_has_its_own_shape(self) -> Self:
        for key, field in groups.NetworkSettings.model_fields.items():
            if self.network_class and key != "clone_epochs" and getattr(self, key) != field.default:
                raise ValueError(f"{key} shapes our network, and network_class replaces that")
        return self

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return NETWORK_PRESETS.get(str(given.get("network")).lower(), {}) | given
        return given

    @model_validator(mode="after")
    def _best_of_three_has_open_sheets(self) -> Self:
        if self.format != self.base_format and self.open_team_sheets < 1:
            raise ValueError(
                f"{self.format} always has open sheets; unset open_team_sheets, or use "
                f"format={self.base_format}"
            )
        return self

    def rng(self, *purpose: object) -> random.Random:
        """Returns a generator seeded by `seed` and `purpose`, so no random state needs saving."""
        return random.Random(repr((self.seed, *purpose)))

    def as_text(self) -> str:
        """Every setting as a `key=value` line, which reads back as the same config."""
        lines = []
        for key, value in self:
            text = value_text(value)
            lines.append(f'{key}="{text}"' if "#" in text else f"{key}={text}")
        return "\n".join(lines)


PATH_KEYS = tuple(key for key, f in Config.model_fields.items() if "Path" in str(f.annotation))
MACHINE_KEYS = tuple(groups.MachineSettings.model_fields)
"""These describe the machine, so a run does not remember them."""
OUTPUT_KEYS = ("save_seconds", "save_decisions", "wandb_project", "hub_repo")
"""These say when a run is saved and where it is reported. They do not change what it learns."""
LOCATION_KEYS = tuple(groups.LocationSettings.model_fields)
ALIASES = {
    str(alias): key
    for key, field in Config.model_fields.items()
    if isinstance(field.validation_alias, AliasChoices)
    for alias in field.validation_alias.choices[1:]
}


def value_text(value: object) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return value.as_posix() if isinstance(value, Path) else "" if value is None else str(value)


def describe_keys() -> dict[str, dict[str, str]]:
    """Returns each key's description, grouped by the title of its settings group."""
    return {
        str(group.__doc__): {
            key: " ".join(str(field.description).split())
            for key, field in group.model_fields.items()
        }
        for group in reversed(Config.__bases__)
        if issubclass(group, groups.SettingsGroup)
    }
