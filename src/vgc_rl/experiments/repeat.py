"""Trains one config, or compares two, over several seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from vgc_rl.config import Config
from vgc_rl.evaluation.score import MatchScore
from vgc_rl.experiments import seeds, trial
from vgc_rl.reporting.charts import Series, win_rate_png
from vgc_rl.reporting.intervals import Estimate
from vgc_rl.reporting.training_log import read_curves
from vgc_rl.runtime.outputs import write_output

ARMS = ("a", "b")


@dataclass
class Arm:
    label: str
    eval_battles: int
    scores: dict[int, MatchScore] = field(default_factory=dict)
    """Each run's final score, by seed."""
    curves: list[list[tuple[float, float]]] = field(default_factory=list)
    """For each run, the (learner decisions, win rate) at each evaluation."""

    @property
    def win_rates(self) -> list[float]:
        return [score.win_rate for score in self.scores.values()]

    def mean_curve(self) -> list[tuple[int, Estimate]]:
        """Returns the mean win rate, with every run interpolated to the shortest run's steps."""
        if not all(self.curves):
            return []
        steps = [step for step, _ in min(self.curves, key=lambda curve: curve[-1][0])]
        rates = np.array([np.interp(steps, *np.transpose(curve)) for curve in self.curves])
        means = (_mean_win_rate(each, self.eval_battles) for each in rates.T.tolist())
        return list(zip(map(int, steps), means, strict=True))


def _mean_win_rate(win_rates: Sequence[float], battles: int) -> Estimate:
    return seeds.mean_of(win_rates, seeds.sampling_variance(win_rates, battles))


def repeat(
    folder: Path, configs: Sequence[tuple[str, Config]], runs: int, terms: trial.Terms
) -> list[Arm]:
    """Trains each (label, config) with `runs` seeds. A larger `runs` extends an experiment."""
    named = {name: config for name, (_, config) in zip(ARMS, configs, strict=False)}
    arms = {
        name: Arm(label, c.eval_battles) for name, (label, c) in zip(ARMS, configs, strict=False)
    }
    for config in named.values():
        terms.check(config)
    plan = {"command": "repeat", "configs": len(configs), **asdict(terms)}
    with trial.open_experiment(folder, plan, named):
        agents = trial.frozen_agents(folder, named["a"], terms)
        # The configs take turns, so that a machine whose speed drifts favours neither.
        for run in range(runs):
            for name, config in named.items():
                seed = config.seed + run
                home = folder / name / f"seed-{seed}"
                own = trial.in_folder(
                    config.model_copy(update={"seed": seed}), home, home / "replays"
                )
                arms[name].scores[seed] = trial.run_trial(own, terms, agents)
                arms[name].curves.append(_curve(home, terms.curve_name))
    return list(arms.values())


def _curve(run_dir: Path, opponent: str) -> list[tuple[float, float]]:
    curves = read_curves(run_dir)
    decisions = dict(curves.get("progress/decisions", ()))
    return [
        (decisions[iteration], rate) for iteration, rate in curves.get(f"win_rate/{opponent}", ())
    ]


def write_plot(path: Path, arms: Sequence[Arm], terms: trial.Terms) -> bool:
    """Plots the mean learning curves. Returns False if no config has a curve to plot."""
    lines = {}
    for arm in arms:
        if curve := arm.mean_curve():
            means, lows, highs = np.clip([estimate for _, estimate in curve], 0, 1).T.tolist()
            label = arm.label.replace("$", r"\$").lstrip("_")  # Both mean something to matplotlib.
            lines[label] = Series([step for step, _ in curve], means, lows, highs)
    title = f"Against {terms.against}: mean of {len(arms[0].scores)} runs, with 95% interval"
    if lines:
        write_output(path, win_rate_png(title, lines), "repeat")
    return bool(lines)


def summarise(arms: Sequence[Arm], terms: trial.Terms) -> dict[str, Any]:
    def figures(estimate: Estimate, least: float = 0) -> dict[str, Any]:
        return {"mean": estimate.value, "ci95": [max(least, estimate.low), min(1, estimate.high)]}

    summary: dict[str, Any] = {"against": terms.against, "configs": []}
    for arm in arms:
        summary["configs"].append(
            {
                "name": arm.label,
                **figures(_mean_win_rate(arm.win_rates, terms.battles)),
                "runs": [{"seed": seed, **score.as_json()} for seed, score in arm.scores.items()],
                "curve": [{"decisions": step, **figures(e)} for step, e in arm.mean_curve()],
            }
        )
    if len(arms) == 2:
        of_the_dice = seeds.sampling_variance(arms[0].win_rates + arms[1].win_rates, terms.battles)
        gap = seeds.difference(arms[0].win_rates, arms[1].win_rates, of_the_dice)
        summary["difference"] = figures(gap, -1) | {"differ": not gap.low <= 0 <= gap.high}
    return summary


def as_text(summary: Mapping[str, Any], battles: int) -> Iterator[str]:
    yield f"Wins against {summary['against']} on the validation teams, {battles} battles a run.\n"
    width = max(len(config["name"]) for config in summary["configs"]) + 2
    yield f"{'':<{width}}  mean  {'95% interval':<16}  each run"
    for config in summary["configs"]:
        interval = "{:.1%} to {:.1%}".format(*config["ci95"])
        each = "  ".join(f"{run['win_rate']:.1%}" for run in config["runs"])
        yield f"{config['name']:<{width}}{config['mean']:>6.1%}  {interval:<16}  {each}"
    if gap := summary.get("difference"):
        first, second = (config["name"] for config in summary["configs"])
        low, high = (100 * bound for bound in gap["ci95"])
        verdict = "They differ" if gap["differ"] else "No difference is shown"
        yield (
            f"\n{verdict}: {second} is {100 * gap['mean']:+.1f} points from {first} "
            f"(95% interval {low:+.1f} to {high:+.1f})."
        )
