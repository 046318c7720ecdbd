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
"""Network kinds: for PPO, for clones, and for checkpoints before version 3."""
OWN = "own"
CODE_KEYS = ("network_class", "extra_features")
"""The settings that name user code. Building the network runs that code."""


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
    """How many of our pairs the turn head evaluates. The default is for files that lack the key."""
    beliefs: str = field(default="", repr=False)
    """The usage statistics for guessing a foe's unseen sets, stored so that they ship with it."""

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
        """The `CODE_KEYS` settings that are set, with their values."""
        return {key: getattr(self, key) for key in CODE_KEYS if getattr(self, key)}

    @property
    def reads_plans(self) -> bool:
        return self.name in (PLANNING, OWN)

    def has_inputs_of(self, other: Self) -> bool:
        """Whether `other`, which must have no user features, can read this one's observations."""
        return self.beliefs == other.beliefs and self.reads_plans >= other.reads_plans

    def encoder(self, dex: Dex) -> Encoder:
        """Returns the encoder for a network of this architecture."""
        usage = parse_usage(dex, self.beliefs)
        return Encoder(dex, extra_features_of(self), usage, with_plans=self.reads_plans)


KEYS = tuple(each.name for each in fields(Architecture) if each.name in Config.model_fields)


def extra_features_of(architecture: Architecture) -> list[tuple[str, Feature]]:
    """Loads the user's features. It imports a module, so check a name from a checkpoint first."""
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
