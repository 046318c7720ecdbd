"""The battles of one PPO iteration: against the policy itself and its rivals, or one target."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from vgc_rl.agents.roster import NeuralSpec
from vgc_rl.config import Config
from vgc_rl.learning.schedule import Progress
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.rollout.trajectories import Trajectory
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.sampling import draw_training_battle
from vgc_rl.training.rivals import OPPONENT, Rivals

LEARNER = "learner"
LEAST_BATTLES = 32
"""The smallest job that a worker's share is split into. Fewer battles make batches too small."""


@dataclass
class Collection:
    iteration: int
    """The number of iterations before this one."""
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


class Collector:
    def __init__(
        self, config: Config, dispatcher: Dispatcher, teams: TeamLibrary, rivals: Rivals
    ) -> None:
        self._config, self._dispatcher, self._teams = config, dispatcher, teams
        self.rivals = rivals
        self._under_way: Callable[[], Collection] | None = None

    def collect(self, policy: Checkpoint, done: Progress) -> Collection:
        """The next iteration's battles. With `overlap`, it also starts those of the one after."""
        finish = self._under_way or self._start(policy, done.iteration)
        self._under_way = None
        # Queued before the wait, so that no worker idles while the slowest one finishes.
        likely = done.after(0, done.decisions // max(1, done.iteration))
        if self._config.overlap and not likely.limit_reached(self._config):
            self._under_way = self._start(policy, likely.iteration)
        collection = finish()
        self.rivals.record(collection.results_by_opponent())
        return collection

    def _start(self, policy: Checkpoint, iteration: int) -> Callable[[], Collection]:
        """Set the workers going. Calling the result waits for them."""
        waits = [self._dispatcher.start(job) for job in self._jobs(policy.to_bytes(), iteration)]

        def finish() -> Collection:
            collection = Collection(iteration, [], Counter())
            for wait in waits:
                report = wait()
                collection.outcomes += report.completed
                collection.worker_seconds.update(report.seconds)
            return collection

        return finish

    def _jobs(self, learner: bytes, iteration: int) -> list[PlayJob]:
        """Returns the iteration's jobs, longest first.

        Faster workers then take more of the short ones, so little time is lost waiting for the
        slowest. With `overlap` no worker waits, so the jobs are not split.
        """
        if self._config.overlap:
            return list(self._shares(learner, iteration))
        jobs = (part for job in self._shares(learner, iteration) for part in _halves(job))
        return sorted(jobs, key=lambda job: -job.battles)

    def _shares(self, learner: bytes, iteration: int) -> Iterator[PlayJob]:
        """Yields a job per worker. Each has one pool member, so a step needs two forward passes."""
        config, rivals, teams = self._config, self.rivals, self._teams
        rng = config.rng("exploit" if rivals.target else "self-play", iteration)
        jobs = min(self._dispatcher.workers.count, config.rollouts_per_episode)
        self_play_prob = 0.0 if rivals.target else config.self_play_prob
        for job in range(jobs):
            agents = rivals.draw(rng) if self_play_prob < 1 else {}
            rival, matches = next(iter(agents), LEARNER), []
            agents[LEARNER] = NeuralSpec(learner, greedy=False)
            if rivals.opponent and not rivals.target:
                agents[OPPONENT] = rivals.opponent
            for _ in range(job, config.rollouts_per_episode, jobs):
                foe = LEARNER if rng.random() < self_play_prob else rival
                if OPPONENT in agents and rng.random() < config.opponent_prob:
                    foe = OPPONENT
                spec = draw_training_battle(config, rng, teams, iteration, teams.mine)
                if own := rivals.own_teams.get(foe):
                    spec = replace(spec, teams=(spec.teams[0], rng.choice(own)))
                seatings = Match(spec, (LEARNER, foe)), Match(spec.reversed(), (foe, LEARNER))
                matches.append(rng.choice(seatings))
            # The rivals' battles go together, so that fewer steps need a second forward pass.
            matches.sort(key=lambda match: match.players == (LEARNER, LEARNER))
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


def _halves(job: PlayJob) -> Iterator[PlayJob]:
    """Splits a job into a half, a quarter and so on. Each part has only the agents it needs."""
    rest = job.matches
    while rest:
        size = len(rest) if len(rest) < 2 * LEAST_BATTLES else len(rest) // 2
        matches, rest = rest[:size], rest[size:]
        players = {name for match in matches for name in match.players}
        agents = {name: agent for name, agent in job.agents.items() if name in players}
        yield replace(job, matches=matches, agents=agents)
