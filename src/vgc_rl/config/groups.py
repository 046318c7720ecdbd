"""Every setting, declared once, in its group: its type, default, limits and meaning.

The aliases are the names that CleanRL and rlgym-ppo give some keys.
"""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
)

from vgc_rl.config.cores import usable_cores
from vgc_rl.config.format_names import tidy_format

DEFAULT_FORMAT = "gen9championsvgc2026regmb"
ATTENTION_HEADS = 4

PLUG_IN_NAME = re.compile(r"[^\W\d]\w*(\.\w+)*:\w+(\.\w+)*")

_SWITCH_WORDS = {"true": 1.0, "yes": 1.0, "on": 1.0, "false": 0.0, "no": 0.0, "off": 0.0}


def _lowered(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _sizes(value: Any) -> Any:
    return re.split(r"\s*[,x]\s*", value.strip("[]() ")) if isinstance(value, str) else value


def _plug_in(name: object) -> str:
    if not (isinstance(name, str) and PLUG_IN_NAME.fullmatch(name)):
        raise ValueError("it should be module:attribute, such as my_ideas:reward")
    return name


Lowered = BeforeValidator(_lowered)
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Chance = Annotated[float, BeforeValidator(lambda value: _SWITCH_WORDS.get(_lowered(value), value))]
Layers = Annotated[
    tuple[Annotated[int, Field(ge=1, le=8192)], ...],
    Field(min_length=1, max_length=16),
    BeforeValidator(_sizes),
]
PlugIn = Annotated[str, BeforeValidator(_plug_in)]


class SettingsGroup(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        validate_default=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


class BattleSettings(SettingsGroup):
    """Battles and teams"""

    format: Annotated[str, AfterValidator(tidy_format)] = DEFAULT_FORMAT
    """A Gen 9 VGC format, by id or display name; after `@@@`, any of Showdown's custom rules."""
    showdown_path: UserPath | None = None
    """Your own Showdown: a built checkout, or an installed package. Unset: the pinned one."""
    teams: UserPath | None = None
    """A file or folder of teams to train on. Unset: generated teams."""
    eval_teams: UserPath | None = None
    """Teams for `eval`, `rate` and the final score of `run`. They are removed from training.
    Unset: `eval` and `rate` use `teams`."""
    validation_teams: UserPath | None = None
    """Teams for evaluation during training, and for choosing `best`. They are removed from
    training. Unset: the bundled teams, or a tenth of 100 or more `teams`, or else all `teams`."""
    my_team: UserPath | None = None
    """Train a specialist: in every battle the learner holds this team, against the others."""
    team_mutation: Chance = Field(default=0.0, ge=0, le=1)
    """Share of the teams in recording and training that are legal variants of `teams`."""
    realistic_teams: Chance | None = Field(default=None, ge=0, le=1)
    """Share of the teams in recording and training that are drawn from the usage statistics.
    Unset: 1, or 0.9 with `team_mutation`, or 0 if you set `teams` or `team_sampler`."""
    usage: UserPath | None = None
    """Usage statistics from `vgc-rl replays usage` or from Smogon. Unset: those shipped for Reg M-B
    and Reg I."""
    open_team_sheets: Chance = Field(default=1.0, ge=0, le=1)
    """`true`, `false`, or the chance that a battle has open sheets."""
    max_turns: int = Field(default=100, ge=1, le=1000)
    """A battle is cut after this many turns."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """Seeds every random choice, except in duels and on servers."""
    deterministic: bool = Field(
        default=False, validation_alias=AliasChoices("deterministic", "torch_deterministic")
    )
    """Have torch use only deterministic algorithms. On a CPU, runs repeat without this."""


class MachineSettings(SettingsGroup):
    """The machine"""

    num_envs: int = Field(default_factory=usable_cores, ge=1)
    """Showdown subprocesses, each with its rollout worker. Default: the cores."""
    concurrent_battles: int = Field(default=64, ge=1, le=4096)
    """Battles in flight in each subprocess."""
    n_jobs: int = Field(default_factory=usable_cores, ge=1, le=1024)
    """CPU threads for the learner. Default: the cores."""
    device: Annotated[Literal["auto", "cpu", "cuda", "mps"], Lowered] = "cpu"
    """Where cloning and PPO's updates run: `cpu`, `cuda`, `mps`, or `auto` for a GPU if any."""
    worker_device: Annotated[Literal["cpu", "cuda"], Lowered] = "cpu"
    """Where each worker runs its networks, but for search's: `cpu` or `cuda`."""
    mixed_precision: bool | None = None
    """Learn with the network's trunk in bfloat16. Unset: on CUDA devices that have it."""
    compile: bool = False
    """Learn with the network's attention layers compiled by `torch.compile`."""
    backend: Annotated[Literal["local", "ray"], Lowered] = "local"
    """Where battles are played: `local` processes, or a `ray` cluster."""
    ray_address: str | None = None
    """The `HOST:PORT` of a Ray cluster to join. Unset: `backend=ray` starts one, on loopback."""
    central_inference: bool = False
    """Workers send their observations to the learner's process, which answers on `device`."""
    min_inference_size: int = Field(default=256, ge=1)
    """Central inference answers once this many observations wait, or after `inference_wait`."""
    inference_wait: float = Field(default=0.002, ge=0, le=1)
    """The seconds that central inference waits for more observations."""
    stall_seconds: float = Field(default=120, gt=0)
    """A worker that is silent for this long is replaced."""


class NetworkSettings(SettingsGroup):
    """The network and cloning"""

    network: Annotated[Literal["small", "large"], Lowered] = "small"
    """Gives `width` and `attention_layers` their defaults: 64 and 1, or for a GPU 256 and 4."""
    width: int = Field(default=64, ge=8, le=1024, multiple_of=ATTENTION_HEADS)
    """Size of the network's vector for each Pokémon."""
    attention_layers: int = Field(default=1, ge=0, le=12)
    """Layers of attention among the Pokémon and the field."""
    policy_layers: Layers | None = None
    """Sizes of the policy head's hidden layers, such as `128,64`. Unset: one, of `width`."""
    value_layers: Layers | None = None
    """The same for the value head."""
    activation: Annotated[Literal["relu", "gelu", "silu", "elu", "tanh"], Lowered] = "relu"
    """`relu`, `gelu`, `silu`, `elu` or `tanh`."""
    hidden_init_scale: float = Field(default=1.0, gt=0, le=100)
    """Multiplies a new network's weights, but for the two heads' last layers."""
    policy_init_scale: float = Field(default=1.0, gt=0, le=100)
    """The same for the policy's last layer. At 0.01, it starts near uniform."""
    value_init_scale: float = Field(default=1.0, gt=0, le=100)
    """The same for the value's last layer."""
    standardise_observations: bool = Field(
        default=False,
        validation_alias=AliasChoices(
            "standardise_observations", "standardize_obs", "standardize_observations"
        ),
    )
    """The network centres and scales each feature by its running mean and variance."""
    clone_epochs: int = Field(default=4, ge=1)
    """Passes over a teacher's replays."""


class PpoSettings(SettingsGroup):
    """PPO"""

    num_episodes: int | None = Field(default=None, ge=1)
    """PPO iterations in all; one is a collection and an update. Unset: no limit."""
    max_decisions: int | None = Field(
        default=None, ge=1, validation_alias=AliasChoices("max_decisions", "total_timesteps")
    )
    """Stop after the iteration that reaches this many learner decisions in all. Unset: no limit."""
    rollouts_per_episode: int = Field(default=512, ge=1, le=100_000)
    """Battles collected in an iteration."""
    batch_size: int = Field(default=32, ge=1)
    """Battles' worth of decisions in a minibatch."""
    buffer_decisions: int = Field(default=0, ge=0)
    """An update also reuses earlier iterations' newest decisions, up to this many in all."""
    ppo_epochs: int = Field(
        default=1, ge=1, validation_alias=AliasChoices("ppo_epochs", "update_epochs")
    )
    """Passes over an iteration's decisions."""
    optimizer: Annotated[Literal["muon", "adam"], Lowered] = "muon"
    """In PPO. `muon` is for the weight matrices, and leaves the rest to Adam."""
    lr: float = Field(default=1.5e-3, gt=0, validation_alias=AliasChoices("lr", "learning_rate"))
    """Learning rate at the start of the schedule."""
    min_lr: float = Field(default=3e-5, ge=0)
    """Learning rate at the end of the schedule; never above `lr`."""
    policy_lr: float | None = Field(default=None, gt=0)
    """`lr` for the policy head alone; it falls in proportion. Unset: `lr`."""
    value_lr: float | None = Field(default=None, gt=0)
    """The same for the value head."""
    adam_eps: float = Field(default=1e-5, gt=0)
    """Adam's epsilon in PPO."""
    gamma: float = Field(default=1.0, gt=0, le=1)
    """Discount for each decision."""
    gamma_half_life: float | None = Field(default=None, gt=0)
    """In place of `gamma`: the turns over which a reward's value halves."""
    standardise_returns: bool = Field(
        default=False, validation_alias=AliasChoices("standardise_returns", "standardize_returns")
    )
    """Divide rewards by the running standard deviation of the returns."""
    gae_lambda: float = Field(default=0.5, ge=0, le=1)
    """Advantages lean on the value head at 0, and on the result at 1."""
    clip_range: float = Field(
        default=0.2, gt=0, validation_alias=AliasChoices("clip_range", "clip_coef")
    )
    """How far an update may move the probability ratio."""
    entropy_coef: float = Field(
        default=0.04, ge=0, validation_alias=AliasChoices("entropy_coef", "ent_coef")
    )
    """Weight of the entropy bonus."""
    blunder_coef: float = Field(default=0.2, ge=0)
    """Weight of the policy's chance of a plain blunder."""
    value_coef: float = Field(
        default=4.0, ge=0, validation_alias=AliasChoices("value_coef", "vf_coef")
    )
    """Weight of the value loss."""
    max_grad_norm: float = Field(default=1.0, gt=0)
    """Gradients are scaled down to this norm."""
    target_kl: float | None = Field(default=0.1, gt=0)
    """An update stops early once a minibatch's KL passes 1.5 times this. `off`: never."""
    warmup_episodes: int = Field(default=2, ge=0)
    """First iterations that train the value head only; at most a quarter of a run."""
    overlap: bool = False
    """Collect the next iteration during the update, with a policy one version behind."""


class OpponentSettings(SettingsGroup):
    """Opponents in training"""

    self_play_prob: float = Field(default=0.9, ge=0, le=1)
    """Share of battles against the current policy; the rest are against the pool."""
    opponent: str | None = None
    """One more sparring partner: any agent's name, your own `module:attribute` among them."""
    opponent_prob: float = Field(default=0.25, ge=0, le=1)
    """Share of battles against `opponent`, if there is one; `self_play_prob` splits the rest."""
    pool_size: int = Field(default=12, ge=1)
    """Snapshots kept in the pool, besides the clones."""
    snapshot_interval: int = Field(default=15, ge=1)
    """Iterations between snapshots."""


class EvaluationSettings(SettingsGroup):
    """Evaluation during training"""

    eval_interval: int | None = Field(default=None, ge=1)
    """Iterations between evaluations during training. Unset: as often as fits in a tenth of the
    time, which is every 15 with the other defaults."""
    eval_battles: int = Field(default=100, ge=0)
    """Battles in each match of those evaluations; 0 turns them, and `best`, off."""
    eval_mode: Annotated[Literal["greedy", "sampled"], Lowered] = "greedy"
    """How neural agents choose in those, and in the last of `run`, `repeat` and `sweep`."""


class PlugInSettings(SettingsGroup):
    """Your own code"""

    reward: PlugIn | None = None
    """Your own reward, as `module:attribute`. Unset: the result alone."""
    early_end: PlugIn | None = None
    """Your own condition for cutting a training battle short."""
    extra_features: PlugIn | None = None
    """Your own inputs to the network."""
    network_class: PlugIn | None = None
    """Your own network, in place of ours: a subclass of `vgc_rl.ActorCritic`."""
    extra_loss: PlugIn | None = None
    """Your own term of PPO's loss."""
    team_sampler: PlugIn | None = None
    """Your own draw of a training battle's two teams."""


class SearchSettings(SettingsGroup):
    """Search and review"""

    search_outcomes: int | None = Field(default=None, ge=1, le=100_000)
    """The most turns that `search:AGENT` simulates for a decision. Unset: as
    `search_seconds` allows, or else 96."""
    search_seconds: float | None = Field(default=None, gt=0, le=60)
    """The time that it may take for a decision. Unset: no limit, and its play repeats. With both
    unset, `play` takes 5."""
    review_outcomes: int = Field(default=280, ge=1, le=20_000)
    """About how many turns the coach simulates for a decision. A close one gets more."""


class OutputSettings(SettingsGroup):
    """Saving and reporting"""

    save_seconds: float = Field(default=60, ge=0)
    """Seconds between saves of the checkpoint; 0 saves every iteration."""
    save_decisions: int | None = Field(default=None, ge=1)
    """Also save whenever the learner decisions pass a multiple of this."""
    trace_interval: int | None = Field(default=None, ge=1)
    """Iterations between saves of trajectories and gradient statistics. Unset: none."""
    trace_battles: int = Field(default=8, ge=0)
    """Battles whose trajectories each of those saves holds."""
    wandb_project: str | None = None
    """Also send the curves to this Weights & Biases project, as `PROJECT` or `ENTITY/PROJECT`."""
    hub_repo: str | None = None
    """When training reaches its end, upload the agent to this `OWNER/NAME` on Hugging Face."""


class LocationSettings(SettingsGroup):
    """Folders"""

    checkpoint_path: UserPath = Path("checkpoints/ppo_checkpoint.pt")
    """The run's checkpoint."""
    pool_dir: UserPath = Path("checkpoints/pool")
    """Clones and snapshots."""
    replay_dir: UserPath = Path("replays")
    """Recorded battles, in a folder for each teacher."""
    run_dir: UserPath = Path("runs/ppo_training")
    """TensorBoard curves, the run's record and files of failed battles."""
