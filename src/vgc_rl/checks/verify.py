"""Plays many battles with every check on, and sums up what they found."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vgc_rl.checks.job import PLAYERS, CheckJob, Findings
from vgc_rl.checks.turn_accuracy import CHECKS, DAMAGE
from vgc_rl.config import Config
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.arena import Match
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.failures import save_failure
from vgc_rl.teams.files import load_teams
from vgc_rl.teams.generation import generate_teams
from vgc_rl.teams.sampling import draw_battle

JOB_BATTLES = 100
BATTLES_A_GENERATED_TEAM = 4
MOST_LISTED = 20


def verify(
    context: RunContext, paths: Sequence[Path], battles: int, probe_every: int, compare_every: int
) -> Findings:
    """Runs the checks on the teams in `paths`, or on generated ones if there are none."""
    config, format_id, dispatcher = context.config, context.dex.format, context.dispatcher
    with context.showdown as showdown:
        loaded = (load_teams(showdown, format_id, path, config.usage) for path in paths)
        teams = [team.packed for each in loaded for team in each]
        if not paths:
            count = max(2, battles // BATTLES_A_GENERATED_TEAM)
            teams = generate_teams(showdown, format_id, count, config.seed)
    jobs = (
        CheckJob(matches, config.max_turns, probe_every, compare_every)
        for matches in _matches(config, teams, battles)
    )
    findings = Findings()
    with progress_bar("Checking", battles, " battles") as bar:
        for found in dispatcher.workers.map(jobs):
            for outcome in found.failures:
                save_failure(dispatcher.failures.path_for(outcome), outcome)
            findings.add(found)
            bar.set_postfix_str(f"{len(findings.failures)} failed", refresh=False)
            bar.update(found.counts["battles"])
    findings.counts["worker_restarts"] = dispatcher.workers.restarts
    return findings


def _matches(config: Config, teams: list[str], battles: int) -> Iterator[list[Match]]:
    rng = config.rng("verify", config.base_format)
    for done in range(0, battles, JOB_BATTLES):
        matches = []
        for _ in range(min(JOB_BATTLES, battles - done)):
            first, second = rng.choices(list(PLAYERS), list(PLAYERS.values()), k=2)
            matches.append(Match(draw_battle(config, rng, teams, teams), (first, second)))
        yield matches


def summarise(findings: Findings) -> dict[str, Any]:
    summary: dict[str, Any] = {
        **dict(sorted(findings.counts.items())),
        "failures": len(findings.failures),
    }
    accuracy = findings.accuracy
    if accuracy.ranges:
        summary["hits"] = accuracy.compared[DAMAGE]
        summary["hits_in_range"] = round(accuracy.share_right(DAMAGE), 4)
        widths = (most / max(1, least) for least, most in accuracy.ranges)
        summary["median_range"] = round(statistics.median(widths), 3)
    summary["rules"] = {
        check: {"compared": count, "right": round(accuracy.share_right(check), 6)}
        for check in CHECKS
        if (count := accuracy.compared[check])
    }
    summary["disagreements"] = [
        {"check": key[0], "move": key[1], "count": count, "example": accuracy.examples[key]}
        for key, count in accuracy.disagreements.most_common()
    ]
    return summary


def as_text(summary: dict[str, Any]) -> str:
    lines = [f"{key}: {value}" for key, value in summary.items() if isinstance(value, int | float)]
    lines.append("\nOur rules against Showdown, where the dice do not decide:")
    for check, result in summary["rules"].items():
        wrong = sum(each["count"] for each in summary["disagreements"] if each["check"] == check)
        share, count = result["right"], result["compared"]
        lines.append(f"  {check:<10} {share:8.2%} right of {count:,}, with {wrong:,} wrong")
    if listed := summary["disagreements"][:MOST_LISTED]:
        lines.append("\nThe commonest disagreements, each with an example:")
        lines += [f"  {d['count']:>5}  {d['check']:<10} {d['move']} {d['example']}" for d in listed]
    return "\n".join(lines)
