"""Self-play with Stable-Baselines3's PPO: SuperSuit gives one policy both seats of each battle.

uv run --extra examples python examples/supersuit_ppo.py
"""

import argparse

import supersuit
import torch
from stable_baselines3 import PPO

from vgc_rl.envs import FlatObservations, parallel_env


def make_env() -> FlatObservations:
    return FlatObservations(parallel_env(), keys=["options", "field"])


def train(steps: int, battles_at_once: int) -> PPO:
    template = make_env()
    seats = supersuit.pettingzoo_env_to_vec_env_v1(template)
    copies = supersuit.concat_vec_envs_v1(seats, battles_at_once, base_class="stable_baselines3")
    template.close()
    # Plain PPO reads no masks; the environment plays the nearest legal action for it.
    rollout = min(steps, 2048) // copies.num_envs
    model = PPO("MlpPolicy", copies, n_steps=rollout, batch_size=128, n_epochs=4, gamma=1.0)
    model.learn(steps)
    copies.close()
    return model


def wins_against_random(model: PPO, battles: int) -> int:
    env, wins = make_env(), 0
    for seed in range(battles):
        seen, _ = env.reset(seed=seed)
        while env.agents:
            masks = seen["p2"][-60:].astype("int8").reshape(2, -1)  # They end the observation.
            actions = {
                "p1": model.predict(seen["p1"], deterministic=True)[0],
                "p2": env.action_space("p2").sample(tuple(masks)),
            }
            seen, rewards, *_ = env.step(actions)
        wins += rewards["p1"] > 0
    env.close()
    return wins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--battles", type=int, default=300)
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    wins = wins_against_random(train(arguments.steps, battles_at_once=2), arguments.battles)
    print(f"PPO won {wins} of {arguments.battles} battles against random play.")


if __name__ == "__main__":
    main()
