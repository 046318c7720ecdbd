"""The battles of one PPO iteration: against the policy itself and the pool, or one target."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from vgc_rl.agents.roster import AgentSpec, NeuralSpec
from vgc_rl.learning.pool import Pool
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob, Trajectory
from vgc_rl.stages.setting import Setting, completed

LEARNER = "learner"
TARGET = "target"


@dataclass
class Collection:
    outcomes: list[Outcome]
    worker_seconds: Counter[str]

    @property
    def trajectories(self) -> list[Trajectory]:
        return [trajectory for outcome in self.outcomes for trajectory in outcome.trajectories]

    def results_by_opponent(self) -> dict[str, list[float]]:
        """The learner's results against each other player: 1, 0.5 or 0."""
        results: dict[str, list[float]] = {}
        for outcome in self.outcomes:
            for side, name in enumerate(outcome.match.players):
                if name != LEARNER:
                    result = 0.5 if outcome.winner is None else float(outcome.winner != side)
                    results.setdefault(name, []).append(result)
        return results


def collect(
    setting: Setting, learner: bytes, pool: Pool, pool_files: Mapping[str, bytes], episode: int
) -> Collection:
    """Each worker meets one pool member, so that a step takes only two forward passes."""
    config, rng = setting.config, setting.rng("self-play", episode)

    def draw_rival() -> dict[str, AgentSpec]:
        if not pool.members or config.self_play_prob == 1:
            return {}
        name = pool.draw(np.random.default_rng(rng.getrandbits(64)))
        return {name: NeuralSpec(pool_files[name], greedy=False)}

    return _play(setting, _jobs(setting, learner, draw_rival, config.self_play_prob, rng, episode))


def collect_against(
    setting: Setting, learner: bytes, target: AgentSpec, episode: int
) -> Collection:
    rng = setting.rng("exploit", episode)
    return _play(setting, _jobs(setting, learner, lambda: {TARGET: target}, 0.0, rng, episode))


def _play(setting: Setting, jobs: Iterator[PlayJob]) -> Collection:
    collection = Collection([], Counter())
    for report in setting.play(jobs):
        collection.outcomes += completed(report)
        collection.worker_seconds.update(report.seconds)
    return collection


def _jobs(
    setting: Setting,
    learner: bytes,
    draw_rival: Callable[[], dict[str, AgentSpec]],
    self_play_prob: float,
    rng: random.Random,
    episode: int,
) -> Iterator[PlayJob]:
    config, my_teams = setting.config, setting.my_teams
    jobs = min(config.num_envs, config.rollouts_per_episode)
    for job in range(jobs):
        agents = draw_rival()
        rival, matches = next(iter(agents), LEARNER), []
        agents[LEARNER] = NeuralSpec(learner, greedy=False)
        for _ in range(job, config.rollouts_per_episode, jobs):
            opponent = LEARNER if rng.random() < self_play_prob else rival
            spec = setting.draw_training_battle(rng, episode, my_teams)
            seatings = Match(spec, (LEARNER, opponent)), Match(spec.reversed(), (opponent, LEARNER))
            matches.append(rng.choice(seatings))
        yield PlayJob(
            matches, agents, config.concurrent_battles, config.max_turns, "trajectories", LEARNER
        )
