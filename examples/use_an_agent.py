"""Plays a battle with `pretrained`, asks what it thinks of a turn, and fine-tunes a changed copy.

uv run python examples/use_an_agent.py
"""

from collections.abc import Mapping

import gymnasium
import torch

import vgc_rl


def play(agent: vgc_rl.Agent) -> None:
    with gymnasium.make(
        "vgc_rl.envs:VGC-v0", opponent="fuzzy_heuristic", config=agent.config
    ) as env:
        observation, info = env.reset(seed=0)
        is_over = False
        while not is_over:
            if info["turn"] == 1:
                for choice in agent.analyse(env)[:3]:
                    print(f"{choice.probability:4.0%} {choice.value or 0:+.2f} {choice.text}")
            action, _ = agent.predict(observation, deterministic=True)
            observation, reward, ended, was_cut, info = env.step(action)
            is_over = ended or was_cut
    print(f"The battle ended on turn {info['turn']}, with a reward of {reward}.")


def fine_tune(agent: vgc_rl.Agent, iterations: int = 5) -> vgc_rl.Agent:
    """Shrinks the weights a little first, which is one way to make a network learn faster again."""
    with torch.no_grad():
        for weight in agent.network.parameters():
            weight.mul_(0.98)

    def report(iteration: int, metrics: Mapping[str, float]) -> bool:
        print(f"Iteration {iteration}: entropy {metrics['train/entropy']:.2f}")
        return iteration < iterations

    tuned = vgc_rl.train(start=agent, name="shrunk", fresh=True, callback=report)
    tuned.save("shrunk.pt")
    return tuned


if __name__ == "__main__":
    pretrained = vgc_rl.load_agent("pretrained")
    play(pretrained)
    score = vgc_rl.evaluate(fine_tune(pretrained), "pretrained")
    print(f"The copy won {score.wins} of {score.battles} battles against the original.")
