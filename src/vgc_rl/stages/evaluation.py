"""Plays one agent against another, in pairs of battles with teams and seats swapped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vgc_rl.agents.roster import HEURISTICS, AgentSpec, NeuralSpec
from vgc_rl.errors import UserError
from vgc_rl.learning.intervals import wilson_interval
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome, PlayJob
from vgc_rl.stages.setting import Setting

JOB_BATTLES = 100
A, B = "A", "B"


@dataclass
class Score:
    """From A's side. A battle cut at the turn limit is a tie; one that failed is not a battle."""

    wins: int = 0
    losses: int = 0
    ties: int = 0
    invalid_choices: int = 0
    errors: int = 0

    def add(self, outcome: Outcome) -> None:
        if outcome.error:
            self.errors += 1
            self.invalid_choices += "[Invalid choice]" in outcome.error
        elif outcome.winner is None:
            self.ties += 1
        elif outcome.match.players[outcome.winner] == A:
            self.wins += 1
        else:
            self.losses += 1

    @property
    def battles(self) -> int:
        return self.wins + self.losses + self.ties

    @property
    def win_rate(self) -> float:
        return self.wins / self.battles if self.battles else float("nan")

    def as_json(self) -> dict[str, Any]:
        interval = wilson_interval(self.wins, self.battles)
        return {"battles": self.battles, **vars(self), "win_rate": self.win_rate, "ci95": interval}


def evaluate(setting: Setting, a: str, b: str, battles: int, greedy: bool) -> Score:
    agents = {A: find_agent(setting, a, greedy), B: find_agent(setting, b, greedy)}
    score = Score()
    with progress_bar(f"{a} against {b}", battles, " battles") as bar:
        for report in setting.play(paired_jobs(setting, agents, setting.eval_teams, battles)):
            for outcome in report.outcomes:
                score.add(outcome)
            bar.set_postfix_str(f"wins {score.win_rate:.1%}", refresh=False)
            bar.update(len(report.outcomes))
    if not score.battles:
        raise UserError("Every battle failed, so there is no result.")
    return score


def paired_jobs(
    setting: Setting, agents: dict[str, AgentSpec], teams: Sequence[str], battles: int
) -> Iterator[PlayJob]:
    """Within a pair the teams and the dice stay, and the agents change places."""
    config, rng = setting.config, setting.rng("evaluation")
    for done in range(0, battles, JOB_BATTLES):
        specs = [setting.draw_battle(teams, rng) for _ in range(JOB_BATTLES // 2)]
        matches = [Match(spec, players) for spec in specs for players in ((A, B), (B, A))]
        yield PlayJob(
            matches[: battles - done], agents, config.concurrent_battles, config.max_turns
        )


def find_agent(setting: Setting, name: str, greedy: bool) -> AgentSpec:
    if name in HEURISTICS:
        return name
    if name != "latest" and not Path(name).is_file():
        raise UserError(
            f"There is no agent or checkpoint named {name!r}. The agents are "
            f"{', '.join(HEURISTICS)}, latest, or a checkpoint's path."
        )
    # Imported here so that heuristics can be compared without waiting for torch.
    from vgc_rl.policy.checkpoint import Checkpoint
    from vgc_rl.stages.run_state import load_latest

    checkpoint = load_latest(setting.config) if name == "latest" else Checkpoint.load(Path(name))
    if checkpoint is None:
        raise UserError(
            f"`latest` is {setting.config.checkpoint_path}, which does not exist yet. Train one "
            "with `vgc-rl run`."
        )
    if checkpoint.format != setting.dex.format:
        raise UserError(
            f"{name} was trained for {checkpoint.format}, not {setting.dex.format}. Add "
            f"--set format={checkpoint.format}."
        )
    return NeuralSpec(Checkpoint.of(checkpoint.network(setting.dex)).to_bytes(), greedy)
