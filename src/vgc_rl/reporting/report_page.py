"""Renders the HTML report of a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from vgc_rl.learning.schedule import Progress
from vgc_rl.reporting.charts import Series, line_chart
from vgc_rl.reporting.diagnostics import LEAST_ITERATIONS, diagnostics
from vgc_rl.reporting.habits import Habits
from vgc_rl.reporting.intervals import Estimate, wilson_interval
from vgc_rl.reporting.pages import render, signature
from vgc_rl.reporting.training_log import Curves

LEADS_SHOWN = 10
_JUDGES = ("simple_heuristic_mega", "fuzzy_heuristic", "max_base_power", "pretrained", "target")
_HEADLINES = {
    "improving": "The run is learning",
    "flat": "The run has reached a plateau",
    "worse": "The run has got worse",
    "too_early": "It is too early to judge the run",
}
_HABITS = {
    "protect": "Protects, per turn in which a Pokémon could",
    "switch": "Switches, per turn in which a Pokémon could",
    "gimmick": "Mega Evolves or Terastallizes, per battle in which it could",
}
_PLAIN_CURVES = {
    "train/entropy": "Entropy, in nats",
    "train/kl": "KL of each update",
    "train/learning_rate": "Learning rate",
    "train/explained_variance": "Variance that the value head explains",
    "speed/learner_decisions_per_second": "Learner decisions a second",
}


class Share(NamedTuple):
    label: str
    part: int
    total: int

    @property
    def rate(self) -> float:
        return self.part / self.total

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.part, self.total)


@dataclass
class RunFacts:
    trend: str
    verdict: list[str]
    """The sentences of the verdict on the run."""
    elo: dict[int, Estimate]
    """The Elo gain over the starting agent, by iteration."""
    is_specialist: bool
    name: str
    format: str
    config: str
    progress: Progress
    curves: Curves
    opponent: str
    by_team: list[Share]
    habits: Habits
    ratings: dict[str, Estimate]
    """Strongest first."""
    rating_battles: int


def report_page(run: RunFacts) -> str:
    habits = run.habits
    return render(
        "report.html",
        signature=signature("report"),
        run=run,
        headline=_HEADLINES[run.trend],
        diagnostics=list(diagnostics(run.curves)),
        too_short=len(run.curves.get("train/kl", ())) < LEAST_ITERATIONS,
        charts=list(_charts(run.elo, run.curves)),
        overall=Share("All", sum(s.part for s in run.by_team), sum(s.total for s in run.by_team)),
        ratings=run.ratings.items(),
        teams=sorted(run.by_team, key=lambda share: -share.rate),
        leads=[
            Share(pair, habits.lead_wins[pair], count)
            for pair, count in habits.leads.most_common(LEADS_SHOWN)
        ],
        habits=[
            Share(label, habits.taken[habit], habits.offered[habit])
            for habit, label in _HABITS.items()
            if habits.offered[habit]
        ],
        phases={group: _phases(run.curves, group) for group in ("seconds", "worker_seconds")},
    )


def _series(points: list[tuple[int, float]]) -> Series:
    return Series([step for step, _ in points], [value for _, value in points])


def _charts(elo: dict[int, Estimate], curves: Curves) -> Iterator[Markup]:
    if elo:
        series = Series(list(elo), *zip(*elo.values(), strict=True))
        yield line_chart("Elo over the starting agent", {"latest": series})
    rates = {name: curves[tag] for name in _JUDGES if (tag := f"win_rate/{name}") in curves}
    if rates:
        counts = dict(curves.get("rating/battles", ()))
        lines = {name: _with_interval(_series(points), counts) for name, points in rates.items()}
        yield line_chart("Win rate on the validation teams", lines, percent=True)
    for tag, title in _PLAIN_CURVES.items():
        if tag in curves:
            yield line_chart(title, {tag: _series(curves[tag])})


def _with_interval(series: Series, counts: dict[int, float]) -> Series:
    """Adds Wilson intervals to a series. A point with no logged battle count gets no band."""
    bounds = [
        wilson_interval(round(rate * count), count)
        if (count := int(counts.get(step, 0)))
        else (rate, rate)
        for step, rate in zip(series.steps, series.values, strict=True)
    ]
    return series._replace(low=[low for low, _ in bounds], high=[high for _, high in bounds])


def _phases(curves: Curves, group: str) -> list[tuple[str, float, float]]:
    """Each phase's name, seconds and share."""
    totals = {
        tag.partition("/")[2]: sum(value for _, value in points)
        for tag, points in curves.items()
        if tag.startswith(f"{group}/")
    }
    whole = sum(totals.values()) or 1
    return [(name, s, s / whole) for name, s in sorted(totals.items(), key=lambda t: -t[1])]
