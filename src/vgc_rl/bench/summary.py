"""The benchmark's figures, as JSON and as a table."""

from statistics import median
from typing import Any

from vgc_rl.bench.benchmark import Measurements

PHASES = ("simulate", "transfer", "track", "encode", "infer", "update")
UNITS = {
    "simulator": "turns a CPU-second",
    "heuristic": "decisions a second",
    "training": "learner decisions a second",
    "search": "outcomes a CPU-second, in many battles",
    "lone_search": "outcomes a CPU-second, in one battle",
    "decision": "decisions a second, one at a time",
}


def summarise(found: Measurements) -> dict[str, Any]:
    seconds = {phase: found.core_seconds[phase] for phase in PHASES}
    seconds["other"] = found.core_seconds["total"] - sum(seconds.values())
    return {
        "simulator": _row(found.our_simulator, found.stock_simulator),
        "heuristic": _row(found.heuristic, found.stock_stack),
        "training": _row(found.training, found.stock_stack),
        "search": _row(found.search, found.stock_simulator),
        "lone_search": _row(found.lone_search, found.stock_simulator),
        "decision": _row(found.decision, found.torch_decision),
        "phases_ms": {phase: 1000 * s / found.learner_decisions for phase, s in seconds.items()},
        "cores": found.cores,
        "baseline_concurrency": found.stock_concurrency,
    }


def _row(ours: list[float], baseline: list[float]) -> dict[str, Any]:
    return {
        "ours": median(ours),
        "baseline": median(baseline),
        "ratio": median(ours) / median(baseline),
        "repeats": [one / other for one, other in zip(ours, baseline, strict=True)],
    }


def as_text(figures: dict[str, Any]) -> str:
    lines = [f"{'':<12}{'ours':>8}{'baseline':>10}{'ratio':>8}  {'by repeat':<14}"]
    for name, unit in UNITS.items():
        row = figures[name]
        extent = f"{min(row['repeats']):.1f} to {max(row['repeats']):.1f}"
        lines.append(
            f"{name:<12}{row['ours']:>8,.0f}{row['baseline']:>10,.0f}{row['ratio']:>7.1f}x  "
            f"{extent:<14}{unit}"
        )
    lines += [
        f"\nMedians, with {figures['cores']} workers. The stock server did best with "
        f"{figures['baseline_concurrency']} battles at once.",
        "The baseline for search is the stock simulator's turns alone, and for a decision it is "
        "the same network in plain torch.",
        "\nMilliseconds of one core for each learner decision:",
        *(f"  {phase:<10}{ms:6.2f}" for phase, ms in figures["phases_ms"].items()),
    ]
    return "\n".join(lines)
