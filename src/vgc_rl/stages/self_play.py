"""The battles of one PPO iteration: against the policy itself, the pool, and fixed opponents."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from vgc_rl.agents.roster import YARDSTICK, AgentSpec, NeuralSpec
from vgc_rl.learning.pool import Pool
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob, Trajectory
from vgc_rl.stages.evaluation import A, B, Score, paired_jobs
from vgc_rl.stages.setting import Setting, completed

LEARNER = "learner"
FIXED_OPPONENTS = ("max_base_power", YARDSTICK, "fuzzy_heuristic")


@dataclass
class Collection:
    outcomes: list[Outcome]
    worker_seconds: Counter[str]

    @property
    def trajectories(self) -> list[Trajectory]:
        return [trajectory for outcome in self.outcomes for trajectory in outcome.trajectories]

    def results_by_opponent(self) -> dict[str, list[float]]:
        """The learner's results against pool members: 1, 0.5 or 0."""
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
    collection = Collection([], Counter())
    for report in setting.play(_jobs(setting, learner, pool, pool_files, episode)):
        collection.outcomes += completed(report)
        collection.worker_seconds.update(report.seconds)
    return collection


def _jobs(
    setting: Setting, learner: bytes, pool: Pool, pool_files: Mapping[str, bytes], episode: int
) -> Iterator[PlayJob]:
    """A job a worker, each with one pool member: a step then takes only two forward passes."""
    config, rng = setting.config, setting.rng("self-play", episode)
    jobs = min(config.num_envs, config.rollouts_per_episode)
    for job in range(jobs):
        agents: dict[str, AgentSpec] = {LEARNER: NeuralSpec(learner, greedy=False)}
        rival = LEARNER
        if pool.members and config.self_play_prob < 1:
            rival = pool.draw(np.random.default_rng(rng.getrandbits(64)))
            agents[rival] = NeuralSpec(pool_files[rival], greedy=False)
        matches = []
        for _ in range(job, config.rollouts_per_episode, jobs):
            opponent = LEARNER if rng.random() < config.self_play_prob else rival
            players = rng.choice([(LEARNER, opponent), (opponent, LEARNER)])
            matches.append(Match(setting.draw_battle(setting.training_teams, rng), players))
        yield PlayJob(
            matches, agents, config.concurrent_battles, config.max_turns, "trajectories", LEARNER
        )


def against_fixed_opponents(setting: Setting, learner: bytes) -> dict[str, float]:
    """Greedy win rates on the validation teams. These battles are never trained on."""
    scores = {name: Score() for name in FIXED_OPPONENTS}
    jobs = [
        (name, job)
        for name in FIXED_OPPONENTS
        for job in paired_jobs(
            setting,
            {A: NeuralSpec(learner, greedy=True), B: name},
            setting.validation_teams,
            setting.config.eval_battles,
        )
    ]
    for (name, _), report in zip(jobs, setting.play(job for _, job in jobs), strict=True):
        for outcome in report.outcomes:
            scores[name].add(outcome)
    return {name: score.win_rate for name, score in scores.items() if score.battles}
