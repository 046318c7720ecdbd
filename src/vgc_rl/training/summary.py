"""A stored run's result in plain words: its gain, its distance to `pretrained`, and what to try."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from vgc_rl.config import Config
from vgc_rl.config.file import DEFAULT_PATH, GivenSettings
from vgc_rl.config.settings import LOCATION_KEYS, MACHINE_KEYS, value_text
from vgc_rl.evaluation.learning_curve import LearningCurve, learner_at
from vgc_rl.evaluation.verdict import Trend, Verdict, elo_text
from vgc_rl.policy.architecture import CODE_KEYS
from vgc_rl.policy.architecture import KEYS as SHAPE_KEYS
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.reporting.intervals import Estimate
from vgc_rl.training.run_state import progress_of
from vgc_rl.training.standings import Standings

RETRY_LR_SHARE = 1 / 3
LOW_LR_SHARE = 0.02
_NOT_COPIED = {*MACHINE_KEYS, *LOCATION_KEYS, *SHAPE_KEYS, "network"} - {*CODE_KEYS}


@dataclass(frozen=True)
class RunSummary:
    config: Config
    given: GivenSettings
    name: str | None
    """The name of a forked run, or None for the main run."""
    checkpoint: Checkpoint
    standings: Standings
    verdict: Verdict | None
    has_diverged: bool = False
    """Whether training has just diverged, in the update after the checkpoint's iteration."""

    @classmethod
    def of(
        cls, config: Config, given: GivenSettings, name: str | None, checkpoint: Checkpoint
    ) -> Self:
        stored = checkpoint.training["league"] if checkpoint.training else Standings().to_stored()
        standings = Standings.from_stored(stored, lambda w: replace(checkpoint, weights=w))
        return cls(config, given, name, checkpoint, standings, standings.verdict())

    @property
    def curve(self) -> LearningCurve | None:
        return self.verdict.over_start if self.verdict else None

    @property
    def trend(self) -> Trend:
        if self.has_diverged:
            return "worse"
        return self.verdict.trend if self.verdict else "too_early"

    def as_json(self) -> dict[str, Any]:
        gain, behind, best = (
            self.curve and self.curve.gain(),
            self._over_pretrained(),
            self.standings.best,
        )
        return {
            "iterations": progress_of(self.checkpoint).iteration,
            "evaluated_at": self.curve and self.curve.iterations[-1],
            "elo_over_start": gain and gain.value,
            "elo_ci95": gain and [gain.low, gain.high],
            "verdict": self.trend,
            "elo_over_pretrained": behind and behind.value,
            "pretrained_ci95": behind and [behind.low, behind.high],
            "best_iteration": best and best.iteration,
            "next_command": self._next_step()[1],
        }

    def sentences(self) -> Iterator[str]:
        curve, verdict, standings = self.curve, self.verdict, self.standings
        if self.has_diverged:
            yield "The run has got worse: its last update diverged, and was discarded."
        elif curve and verdict:
            first, last = curve.iterations[0], curve.iterations[-1]
            start = "its starting agent" if first <= 1 else f"its own iteration {first}"
            yield (
                f"At iteration {last}, the agent is at {elo_text(verdict.gain)} against {start}, "
                f"on {standings.teams_in_words}."
            )
            yield verdict.describe()
        elif self.config.eval_battles:
            yield "It is too early to tell whether the run has learned: it has not been evaluated."
        else:
            yield "The run was not evaluated, because eval_battles=0."
        if (behind := self._over_pretrained()) and (match := standings.against_pretrained):
            is_last = curve and match.one == learner_at(curve.iterations[-1])
            when = "" if is_last else f" at iteration {match.one.split()[-1]}"
            held = ", holding its own team" if self.config.my_team else ""
            caveat = " That includes the team's own strength." if self.config.my_team else ""
            battles = round(match.wins + match.losses)
            yield (
                f"Against `pretrained`{when}{held}, it won {match.wins / battles:.0%} of {battles} "
                f"battles, which is {elo_text(behind)}.{caveat}"
            )
        if best := standings.best:
            which = f"the agent of iteration {best.iteration}" if best.iteration else "the start"
            yield f"`{self._agent('best')}` is {which}."
        yield "{}: {}".format(*self._next_step())

    def _over_pretrained(self) -> Estimate | None:
        match = self.standings.against_pretrained
        return match.elo_difference() if match else None

    def _next_step(self) -> tuple[str, str]:
        """Returns the purpose of the suggested next command, and the command itself."""
        config, done = self.config, progress_of(self.checkpoint)
        run = ["--name", self.name] if self.name else []
        if self.trend == "worse":
            retry = f"{self.name or 'main'}-retry-{done.iteration}"
            words = ["train", "--from", self._agent("best"), "--name", retry, "--minutes", "15"]
            target = self.checkpoint.origin.get("exploits")
            words += ["--exploit", target] if target else []
            lr = f"{min(config.lr * RETRY_LR_SHARE, Config().lr):.2g}"
            command = self._command(words, self._own_settings() | {"lr": lr})
            return "To start again from `best` with a lower learning rate", command
        train = ["train", *run, "--minutes", str(max(15, round(done.seconds / 60)))]
        limits = {key: "" for key in ("num_episodes", "max_decisions") if getattr(config, key)}
        unlimited = limits if done.limit_reached(config) else {}
        if self.trend != "flat":
            return "To keep training", self._command(train, unlimited)
        if config.lr < LOW_LR_SHARE * Config().lr:
            command = self._command(train, unlimited | {"lr": str(Config().lr)})
            return "To try the default learning rate, which is far higher", command
        return "To look for the cause", self._command(["report", *run], {})

    def _own_settings(self) -> dict[str, str]:
        """Returns this run's settings that a new run would not get from the config file."""
        as_new = dict(self.given.config())
        return {
            key: value_text(value)
            for key, value in self.config
            if key not in _NOT_COPIED and (key in self.given.flags or value != as_new[key])
        }

    def _command(self, words: list[str], settings: dict[str, str]) -> str:
        """Builds a command, repeating the location and machine flags, which no run remembers."""
        path, flags = self.given.path, self.given.flags
        words += ["--config", path.as_posix()] if path and path != DEFAULT_PATH else []
        repeated = {
            key: flags[key].value for key in (*LOCATION_KEYS, *MACHINE_KEYS) if key in flags
        }
        for key, value in (repeated | settings).items():
            words += ["--set", f"{key}={value}"]
        return shlex.join(["vgc-rl", *words])

    def _agent(self, which: str) -> str:
        return f"{self.name}/{which}" if self.name else which
