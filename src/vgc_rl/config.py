"""Every setting, declared once: its type, default, limits and meaning."""

import functools
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from vgc_rl.cores import usable_cores

DEFAULT_FORMAT = "gen9championsvgc2026regmb"
BEST_OF_THREE = "bo3"
MAX_ENVS_PER_CORE = 4
ATTENTION_HEADS = 4

_SWITCH_WORDS = {"true": 1.0, "yes": 1.0, "on": 1.0, "false": 0.0, "no": 0.0, "off": 0.0}


@functools.lru_cache(maxsize=8192)
def to_id(name: str) -> str:
    """Showdown's id for a name: "Will-O-Wisp" becomes "willowisp"."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _lowered(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Lowered = BeforeValidator(_lowered)
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Chance = Annotated[float, BeforeValidator(lambda value: _SWITCH_WORDS.get(_lowered(value), value))]


class Config(BaseModel):
    """The settings that every stage reads."""

    model_config = ConfigDict(
        frozen=True,
        validate_default=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    format: Annotated[str, AfterValidator(to_id)] = DEFAULT_FORMAT
    """A Gen 9 VGC format, by id or display name."""
    teams: UserPath | None = None
    """A file or folder of teams to train on. Unset: the bundled teams."""
    eval_teams: UserPath | None = None
    """Teams for `eval` and `rate`; training never reads them. Unset: `teams`."""
    validation_teams: UserPath | None = None
    """Teams for evaluation during training, and for choosing `best`. Unset: a tenth of `teams` is
    set aside when there are 100 or more, else the training teams are used."""
    my_team: UserPath | None = None
    """Train a specialist: in every battle the learner holds this team, against the others."""
    team_mutation: Chance = Field(default=0.0, ge=0, le=1)
    """Share of the teams in recording and training that are legal variants of `teams`."""
    open_team_sheets: Chance = Field(default=1.0, ge=0, le=1)
    """`true`, `false`, or the chance that a battle has open sheets."""
    max_turns: int = Field(default=100, ge=1, le=1000)
    """A battle is cut after this many turns."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """Seeds every random choice."""

    num_envs: int = Field(default_factory=usable_cores, ge=1)
    """Showdown subprocesses, each with its rollout worker. Default: the cores."""
    concurrent_battles: int = Field(default=64, ge=1, le=4096)
    """Battles in flight in each subprocess."""
    n_jobs: int = Field(default_factory=usable_cores, ge=1, le=1024)
    """CPU threads for the learner. Default: the cores."""
    device: Annotated[Literal["cpu"], Lowered] = "cpu"
    """Where the learner runs. Only `cpu` is supported."""
    backend: Annotated[Literal["local"], Lowered] = "local"
    """Where battles are played. Only `local` is supported."""

    width: int = Field(default=64, ge=8, le=1024, multiple_of=ATTENTION_HEADS)
    """Size of the network's vector for each Pokémon."""
    attention_layers: int = Field(default=1, ge=0, le=12)
    """Layers of attention among the Pokémon and the field."""
    clone_epochs: int = Field(default=4, ge=1)
    """Passes over a teacher's replays."""

    num_episodes: int | None = Field(default=None, ge=1)
    """PPO iterations in all; one is a collection and an update. Unset: no limit."""
    rollouts_per_episode: int = Field(default=256, ge=1, le=100_000)
    """Battles collected in an iteration."""
    batch_size: int = Field(default=16, ge=1)
    """Battles' worth of decisions in a minibatch."""
    ppo_epochs: int = Field(default=2, ge=1)
    """Passes over an iteration's decisions."""
    lr: float = Field(default=5e-4, gt=0)
    """Learning rate at the start of the schedule."""
    min_lr: float = Field(default=3e-5, ge=0)
    """Learning rate at the end of the schedule; never above `lr`."""
    gamma: float = Field(default=1.0, gt=0, le=1)
    """Discount for each decision."""
    gae_lambda: float = Field(default=0.8, ge=0, le=1)
    """Advantages lean on the value head at 0, and on the result at 1."""
    clip_range: float = Field(default=0.2, gt=0)
    """How far an update may move the probability ratio."""
    entropy_coef: float = Field(default=0.01, ge=0)
    """Weight of the entropy bonus."""
    value_coef: float = Field(default=0.5, ge=0)
    """Weight of the value loss."""
    max_grad_norm: float = Field(default=1.0, gt=0)
    """Gradients are scaled down to this norm."""
    target_kl: float = Field(default=0.05, gt=0)
    """An update stops early once a minibatch's KL passes 1.5 times this."""
    warmup_episodes: int = Field(default=2, ge=0)
    """First iterations that train the value head only; at most a quarter of a run."""

    self_play_prob: float = Field(default=0.75, ge=0, le=1)
    """Share of battles against the current policy; the rest are against the pool."""
    pool_size: int = Field(default=12, ge=1)
    """Snapshots kept in the pool, besides the seeds."""
    snapshot_interval: int = Field(default=15, ge=1)
    """Iterations between snapshots."""
    eval_interval: int = Field(default=30, ge=1)
    """Iterations between evaluations during training."""
    eval_battles: int = Field(default=64, ge=0)
    """Battles against each opponent in those evaluations; 0 turns them, and `best`, off."""
    save_seconds: float = Field(default=60, ge=0)
    """Seconds between saves of the checkpoint; 0 saves every iteration."""
    stall_seconds: float = Field(default=120, gt=0)
    """A worker that is silent for this long is replaced."""

    checkpoint_path: UserPath = Path("checkpoints/ppo_checkpoint.pt")
    """The run's checkpoint."""
    pool_dir: UserPath = Path("checkpoints/pool")
    """Seeds and snapshots."""
    replay_dir: UserPath = Path("replays")
    """Recorded battles, in a folder for each teacher."""
    run_dir: UserPath = Path("runs/ppo_training")
    """TensorBoard curves, the run's record and files of failed battles."""

    @property
    def base_format(self) -> str:
        """The format that battles are played in: a best-of-three trains as single games."""
        return self.format.removesuffix(BEST_OF_THREE)

    @field_validator("num_envs")
    @classmethod
    def _fits_the_cores(cls, num_envs: int) -> int:
        if num_envs > MAX_ENVS_PER_CORE * usable_cores():
            raise ValueError(
                f"that is far more subprocesses than the {usable_cores()} cores here; to play "
                "more battles at once, raise concurrent_battles"
            )
        return num_envs

    @model_validator(mode="after")
    def _best_of_three_has_open_sheets(self) -> Self:
        if self.format != self.base_format and self.open_team_sheets < 1:
            raise ValueError(
                f"{self.format} always has open sheets; unset open_team_sheets, or use "
                f"format={self.base_format}"
            )
        return self

    def as_text(self) -> str:
        """Every setting as a `key=value` line, which reads back as the same config."""
        lines = []
        for key, value in self:
            text = value.as_posix() if isinstance(value, Path) else str(value)
            if "#" in text:
                text = f'"{text}"'
            lines.append(f"{key}={'' if value is None else text}")
        return "\n".join(lines)


def describe_keys() -> dict[str, str]:
    return {
        key: " ".join(str(field.description).split()) for key, field in Config.model_fields.items()
    }
