"""Trains sb3-contrib's MaskablePPO against `random`, then counts its wins on fresh battles.

uv run --extra examples python examples/maskable_ppo.py
"""

import argparse

import torch
from gymnasium.wrappers import FilterObservation
from sb3_contrib import MaskablePPO

from vgc_rl.envs import SingleAgentEnv


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--battles", type=int, default=300)
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    battle = SingleAgentEnv(opponent="random")
    # A plain MLP would take the ids for magnitudes, so it is given what each action would do.
    env = FilterObservation(battle, ["options", "field"])
    model = MaskablePPO(
        "MultiInputPolicy", env, n_steps=1024, batch_size=128, n_epochs=4, gamma=1.0, seed=0
    )
    model.learn(arguments.steps)

    wins = 0
    for seed in range(10**6, 10**6 + arguments.battles):
        (observation, info), is_over = env.reset(seed=seed), False
        while not is_over:
            action, _ = model.predict(
                observation, action_masks=info["action_mask"], deterministic=True
            )
            observation, reward, ended, was_cut, info = env.step(action)
            is_over = ended or was_cut
        wins += float(reward) > 0
    env.close()
    print(f"MaskablePPO won {wins} of {arguments.battles} battles against random.")


if __name__ == "__main__":
    main()
