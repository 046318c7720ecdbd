"""Trains sb3-contrib's MaskablePPO against `random`, and makes an agent of it.

uv run --extra examples python examples/maskable_ppo.py
uv run --extra examples vgc-rl eval examples.maskable_ppo:agent pretrained
"""

import argparse
import functools
from typing import Any

import torch
from gymnasium.wrappers.vector import DictInfoToList
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv, VecMonitor

from vgc_rl import Config
from vgc_rl.envs import EnvPolicy, VectorEnv

MODEL = "maskable_ppo.zip"
# A plain MLP would take the ids for magnitudes, so it is given what each action would do.
KEYS = ("options", "field")


class SB3Vector(VecEnv):
    """Stable-Baselines3 has its own interface for a vector of environments."""

    def __init__(self, battles: int, config: Config | None) -> None:
        self.battles = VectorEnv(battles, "random", config, keys=KEYS, autoreset_mode="SameStep")
        self.env = DictInfoToList(self.battles)
        super().__init__(battles, self.env.single_observation_space, self.env.single_action_space)

    def reset(self) -> dict[str, Any]:
        return self.env.reset(seed=self._seeds)[0]

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> tuple[Any, ...]:
        observations, rewards, ended, was_cut, infos = self.env.step(self.actions)
        for n in was_cut.nonzero()[0]:
            infos[n]["terminal_observation"] = infos[n]["final_obs"]
            infos[n]["TimeLimit.truncated"] = True
        return observations, rewards, ended | was_cut, infos

    def env_method(self, method_name: str, *_: Any, **__: Any) -> list[Any]:
        return list(getattr(self.battles, method_name)())

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.battles, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.battles, attr_name, value)

    def env_is_wrapped(self, *_: Any, **__: Any) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self.env.close()


def train(steps: int, battles: int = 64, config: Config | None = None) -> None:
    env = VecMonitor(SB3Vector(battles, config))
    model = MaskablePPO(
        "MultiInputPolicy", env, n_steps=16, batch_size=2 * battles, n_epochs=4, gamma=1.0, seed=0
    )
    model.learn(steps).save(MODEL)
    env.close()
    results = [battle["r"] for battle in model.ep_info_buffer or ()]
    print(f"Saved {MODEL}. It won {results.count(1)} of its last {len(results)} battles.")


@functools.cache
def trained_model() -> MaskablePPO:
    return MaskablePPO.load(MODEL, device="cpu")


@EnvPolicy
def agent(observation: Any, mask: Any) -> Any:
    inputs = {key: observation[key] for key in KEYS}
    return trained_model().predict(inputs, action_masks=mask, deterministic=True)[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=50_000)
    torch.set_num_threads(1)
    train(parser.parse_args().steps)
