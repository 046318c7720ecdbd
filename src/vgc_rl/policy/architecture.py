"""The settings that fix a network's shape. A checkpoint stores them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from vgc_rl import plug_ins
from vgc_rl.config import Config
from vgc_rl.encoder.observations import Encoder, Feature
from vgc_rl.errors import UserError
from vgc_rl.showdown.dex import Dex
from vgc_rl.teams.usage import parse_usage

PLANNING, RELATIONAL, ENTITY = "planning", "relational", "entity"
"""The network that PPO trains, that of a clone, and that of checkpoints before version 3."""
OWN = "own"
CODE_KEYS = ("network_class", "extra_features")
"""These name a user's code, which building the network runs."""


@dataclass(frozen=True)
class Architecture:
    width: int
    attention_layers: int
    name: str = PLANNING
    policy_layers: tuple[int, ...] | None = None
    value_layers: tuple[int, ...] | None = None
    activation: str = "relu"
    standardise_observations: bool = False
    network_class: str | None = None
    extra_features: str | None = None
    extra_columns: tuple[str, ...] = ()
    shortlist: int = 16
    """How many of its own pairs a turn head weighs. Files that do not say had this many."""
    beliefs: str = field(default="", repr=False)
    """The usage statistics by which it guesses a foe's unseen sets, so that they go with it."""

    @classmethod
    def of(cls, config: Config, beliefs: str = "") -> Self:
        extras = _load_features(config.extra_features) if config.extra_features else {}
        settings = {key: getattr(config, key) for key in KEYS}
        name = OWN if config.network_class else RELATIONAL
        return cls(**settings, name=name, extra_columns=tuple(extras), beliefs=beliefs)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        values: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()
        }
        return cls(**values)

    def settings(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in KEYS}

    @property
    def code(self) -> dict[str, str]:
        """Those of `CODE_KEYS` that are set."""
        return {key: getattr(self, key) for key in CODE_KEYS if getattr(self, key)}

    @property
    def reads_plans(self) -> bool:
        return self.name in (PLANNING, OWN)

    def has_inputs_of(self, other: Self) -> bool:
        """Whether its observations will do for `other`, which has no features of a user's."""
        return self.beliefs == other.beliefs and self.reads_plans >= other.reads_plans

    def encoder(self, dex: Dex) -> Encoder:
        """The one that feeds a network of this shape."""
        usage = parse_usage(dex, self.beliefs)
        return Encoder(dex, extra_features_of(self), usage, with_plans=self.reads_plans)


KEYS = tuple(each.name for each in fields(Architecture) if each.name in Config.model_fields)


def extra_features_of(architecture: Architecture) -> list[tuple[str, Feature]]:
    """This imports a module, so a checkpoint's own name for it must be checked first."""
    if not architecture.extra_features:
        return []
    features = _load_features(architecture.extra_features)
    if missing := [name for name in architecture.extra_columns if name not in features]:
        raise UserError(
            f"The network reads {missing[0]!r}, which {architecture.extra_features} no longer has."
        )
    return [(name, features[name]) for name in architecture.extra_columns]


def _load_features(name: str) -> Mapping[str, Feature]:
    features = plug_ins.load(name)
    if not (
        isinstance(features, Mapping)
        and features
        and all(isinstance(key, str) and callable(value) for key, value in features.items())
    ):
        raise UserError(f"{name} should be a dict from each feature's name to its function.")
    return features
