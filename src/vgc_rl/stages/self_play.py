"""The battles of one PPO iteration: against the policy itself and its rivals, or one target."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from vgc_rl.agents.roster import AgentSpec, NeuralSpec
from vgc_rl.learning.pool import Pool
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.rollout.trajectories import Trajectory
from vgc_rl.stages.setting import Setting, completed

LEARNER = "learner"
TARGET = "target"
OPPONENT = "opponent"


@dataclass
class Collection:
    outcomes: list[Outcome]
    worker_seconds: Counter[str]

    @property
    def trajectories(self) -> list[Trajectory]:
        return [trajectory for outcome in self.outcomes for trajectory in outcome.trajectories]

    @property
    def decisions(self) -> int:
        return sum(len(trajectory.actions) for trajectory in self.trajectories)

    def results_by_opponent(self) -> dict[str, list[float]]:
        """The learner's results against each other player: 1, 0.5 or 0."""
        results: dict[str, list[float]] = {}
        for outcome in self.outcomes:
            for side, name in enumerate(outcome.match.players):
                if name != LEARNER:
                    result = 0.5 if outcome.winner is None else float(outcome.winner != side)
                    results.setdefault(name, []).append(result)
        return results


@dataclass
class Rivals:
    pool: Pool
    files: Mapping[str, bytes]
    """Of the pool's members."""
    opponent: AgentSpec | None = None
    target: AgentSpec | None = None
    """An exploiter meets nobody else."""


def start_collecting(
    setting: Setting, learner: bytes, rivals: Rivals, episode: int
) -> Callable[[], Collection]:
    """Set the workers going. Calling the result waits for them."""
    waits = [setting.start(job) for job in _jobs(setting, learner, rivals, episode)]

    def finish() -> Collection:
        collection = Collection([], Counter())
        for wait in waits:
            report = wait()
            collection.outcomes += completed(report)
            collection.worker_seconds.update(report.seconds)
        return collection

    return finish


def _jobs(setting: Setting, learner: bytes, rivals: Rivals, episode: int) -> Iterator[PlayJob]:
    """Each worker meets one pool member, so that a step takes only two forward passes."""
    config, rng = setting.config, setting.rng("exploit" if rivals.target else "self-play", episode)
    jobs = min(setting.workers.count, config.rollouts_per_episode)
    self_play_prob = 0.0 if rivals.target else config.self_play_prob
    for job in range(jobs):
        agents = _draw_rival(rivals, rng) if self_play_prob < 1 else {}
        rival, matches = next(iter(agents), LEARNER), []
        agents[LEARNER] = NeuralSpec(learner, greedy=False)
        if rivals.opponent and not rivals.target:
            agents[OPPONENT] = rivals.opponent
        for _ in range(job, config.rollouts_per_episode, jobs):
            opponent = LEARNER if rng.random() < self_play_prob else rival
            if OPPONENT in agents and rng.random() < config.opponent_prob:
                opponent = OPPONENT
            spec = setting.draw_training_battle(rng, episode, setting.my_teams)
            seatings = Match(spec, (LEARNER, opponent)), Match(spec.reversed(), (opponent, LEARNER))
            matches.append(rng.choice(seatings))
        yield PlayJob(
            matches,
            agents,
            config.concurrent_battles,
            config.max_turns,
            "trajectories",
            LEARNER,
            config.reward,
            config.early_end,
        )


def _draw_rival(rivals: Rivals, rng: random.Random) -> dict[str, AgentSpec]:
    if rivals.target:
        return {TARGET: rivals.target}
    if not rivals.pool.members:
        return {}
    name = rivals.pool.draw(np.random.default_rng(rng.getrandbits(64)))
    return {name: NeuralSpec(rivals.files[name], greedy=False)}
