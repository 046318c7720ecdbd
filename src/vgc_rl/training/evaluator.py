"""Evaluation during training: the matches behind the learning curve, and the choice of `best`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from vgc_rl.agents.roster import YARDSTICK, AgentSpec, NeuralSpec
from vgc_rl.config import Config
from vgc_rl.evaluation.learning_curve import learner_at
from vgc_rl.evaluation.matches import Pairing, play_pairings
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.evaluation.verdict import is_near_halfway
from vgc_rl.learning.pool import Pool
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.runtime.agent_names import PRETRAINED, PRETRAINED_FORMAT, find_agent, find_checkpoint
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.runtime.workspace import snapshot_iteration
from vgc_rl.teams.library import TeamLibrary
from vgc_rl.teams.packed import fingerprint
from vgc_rl.training.rivals import TARGET
from vgc_rl.training.standings import Frozen, Standings

TRAINING_BATTLES_PER_EVAL_BATTLE = 75
"""Sets the default interval between evaluations, which each play about 5 times `eval_battles`."""
LEAD_FOR_BEST = 30
"""The wins minus losses needed to replace `best`.

Stopping at this lead is Wald's sequential test: an agent 17 Elo weaker than `best` reaches it at
most one time in 20, however many battles it plays.
"""
START_MATCHES = 2
CHALLENGE_MATCHES = 3
FINAL_SHARE = 0.04
"""A finished run's last evaluation is sized by this share of the battles that it trained on."""
LONG_FINAL_MATCHES, MOST_FINAL_MATCHES = 12, 40
COMMON_OPPONENT = "common opponent"


@dataclass
class Evaluator:
    """Plays the evaluation matches, on the validation teams. These battles are never trained on."""

    config: Config
    dispatcher: Dispatcher
    teams: TeamLibrary
    standings: Standings
    pool: Pool
    extra_opponents: Mapping[str, AgentSpec]
    """Opponents at every evaluation: an exploiter's target, or an experiment's opponent."""

    def begin(self, learner: Checkpoint, iteration: int) -> None:
        """Records a new run's starting agent. Clears the results if the teams or mode changed."""
        config, teams, standings = self.config, self.teams, self.standings
        if not config.eval_battles:
            return
        conditions = fingerprint(teams.validation) + fingerprint(teams.mine or ())
        conditions += "" if config.eval_mode == "greedy" else " sampled"
        if conditions != standings.conditions:
            standings.results, standings.against_pretrained = [], None
            standings.conditions, standings.teams_in_words = conditions, ""
        if not standings.teams_in_words.startswith(words := teams.describe_validation()):
            # Teams that are held out from now on may have been trained on before.
            is_late = iteration and teams.validation != teams.training
            standings.teams_in_words = words + (
                f" (since iteration {iteration})" if is_late else ""
            )
        standings.start = standings.start or Frozen(iteration, learner)
        best = standings.best or standings.start
        # `best` is now evaluated with the learner's teams, so its file should hold those.
        standings.best = best._replace(agent=replace(best.agent, teams=learner.teams))

    def is_due(self, iteration: int) -> bool:
        return iteration == 1 or iteration % self._interval == 0

    def evaluate(self, learner: Frozen, final_after: int | None = None) -> dict[str, float]:
        """Plays the matches, and returns their metrics.

        `final_after` is set only for a finished run's last evaluation. It is the number of
        iterations since the run last finished, or since it began.
        """
        config, standings = self.config, self.standings
        if not (config.eval_battles and standings.start):
            return {}
        size = 0
        if final_after:
            battles = FINAL_SHARE * final_after * config.rollouts_per_episode
            size = min(MOST_FINAL_MATCHES, math.ceil(battles / config.eval_battles))
            self._compare(learner, standings.start, max(START_MATCHES, size // 3), "start")
            # The final agent gets a long match with `best`. Spare battles measure the trend.
            played = self._challenge_best(learner, max(CHALLENGE_MATCHES, size), -LEAD_FOR_BEST)
            spare = size * 2 // 3 - played
            if spare > 0 and (halfway := self._snapshot_from_halfway(learner.iteration)):
                self._compare(learner, halfway, spare, "halfway")
        elif learner.iteration > 1:
            self._compare(learner, standings.start, START_MATCHES, "start")
            self._challenge_best(learner, CHALLENGE_MATCHES, hopeless=0)
        return self._meet_references(learner, size)

    @property
    def _interval(self) -> int:
        config = self.config
        battles = TRAINING_BATTLES_PER_EVAL_BATTLE * config.eval_battles
        return config.eval_interval or max(1, math.ceil(battles / config.rollouts_per_episode))

    def _challenge_best(self, learner: Frozen, most_matches: int, hopeless: int) -> int:
        """Plays `best`, and replaces it if the learner's lead reaches `LEAD_FOR_BEST`.

        Stops early if the lead falls to `hopeless`. Returns the number of matches played.
        """
        best, lead, played = self.standings.best, 0, 0
        assert best
        while played < most_matches and (not played or hopeless < lead < LEAD_FOR_BEST):
            lead += self._compare(learner, best, 1, ("best", played))
            played += 1
        if lead >= LEAD_FOR_BEST:
            self.standings.best = learner
        return played

    def _snapshot_from_halfway(self, iteration: int) -> Frozen | None:
        """Returns a mid-run snapshot, if any: the best opponent for showing a recent gain."""
        names = {snapshot_iteration(name): name for name in self.pool.snapshots}
        halfway = max((each for each in names if is_near_halfway(each, iteration)), default=None)
        if halfway is None:
            return None
        path = self.config.pool_dir / names[halfway]
        return Frozen(halfway, find_checkpoint(self.config, self.teams.dex, str(path)))

    def _compare(self, learner: Frozen, earlier: Frozen, matches: int, purpose: object) -> int:
        """Play, record the results, and return how many more battles the learner won."""
        results, name = self.standings.results, learner_at(learner.iteration)
        if common := self._common_opponent():
            ours, theirs = self._play([learner, earlier], common, matches / 2, purpose)
            results.append(ours.as_result(name, COMMON_OPPONENT))
            results.append(theirs.as_result(learner_at(earlier.iteration), COMMON_OPPONENT))
            return ours.wins - theirs.wins
        [score] = self._play([learner], self._spec(earlier), matches, purpose)
        results.append(score.as_result(name, learner_at(earlier.iteration)))
        return score.wins - score.losses

    def _common_opponent(self) -> AgentSpec | None:
        """Returns the opponent through which two versions of the learner are compared, if any.

        Exploiters and specialists do not train to beat their earlier versions. So both versions
        play the same battles against the target, or against the starting agent holding the other
        teams.
        """
        start = self.standings.start
        return self.extra_opponents.get(TARGET) or (
            self._spec(start) if start and self.teams.mine else None
        )

    def _meet_references(self, learner: Frozen, final_size: int) -> dict[str, float]:
        """Plays the fixed opponents: all of them in the first evaluation and in the last of a long
        run, and otherwise just one."""
        config, metrics = self.config, {"rating/battles": float(self.config.eval_battles)}
        names = [YARDSTICK, "fuzzy_heuristic"]
        names += [PRETRAINED] if config.base_format == PRETRAINED_FORMAT else []
        is_long = final_size >= LONG_FINAL_MATCHES
        if learner.iteration > 1 and not is_long:
            names = [names[-1 if final_size else learner.iteration // self._interval % len(names)]]
        greedy = config.eval_mode == "greedy"
        opponents = {name: find_agent(config, self.teams.dex, name, greedy) for name in names}
        for name, opponent in {**opponents, **self.extra_opponents}.items():
            is_pretrained = name == PRETRAINED
            [score] = self._play([learner], opponent, 2 if is_long and is_pretrained else 1, name)
            metrics[f"win_rate/{name}"] = score.win_rate
            if is_pretrained and score.battles:
                result = score.as_result(learner_at(learner.iteration), name)
                self.standings.against_pretrained = result
        return metrics

    def _play(
        self, players: list[Frozen], opponent: AgentSpec, matches: float, purpose: object
    ) -> list[MatchScore]:
        """Plays each of the players against the opponent, with the same teams and seeds."""
        config, teams = self.config, self.teams
        pairings = [
            Pairing.of(self._spec(player), opponent, teams, config.my_team, others=teams.validation)
            for player in players
        ]
        battles, purpose = math.ceil(matches * config.eval_battles), (players[0].iteration, purpose)
        return play_pairings(config, self.dispatcher, pairings, battles, purpose=purpose)

    def _spec(self, frozen: Frozen) -> NeuralSpec:
        return NeuralSpec(frozen.agent.to_bytes(), self.config.eval_mode == "greedy")
