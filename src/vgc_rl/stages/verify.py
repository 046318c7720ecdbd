"""Plays many battles with every check on, and sums up what they found."""

import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vgc_rl.checks.job import PLAYERS, CheckJob, Findings
from vgc_rl.reporting.console import progress_bar
from vgc_rl.rollout.arena import Match
from vgc_rl.showdown.process import Showdown
from vgc_rl.showdown.teams import generate_teams, load_teams
from vgc_rl.stages.failures import save_failure
from vgc_rl.stages.setting import Setting

JOB_BATTLES = 100
BATTLES_A_GENERATED_TEAM = 4


def verify(
    setting: Setting, paths: Sequence[Path], battles: int, probe_every: int, compare_every: int
) -> Findings:
    """On the teams in `paths`, or on generated ones if there are none."""
    with Showdown() as showdown:
        format_id = setting.dex.format
        teams = [team.packed for path in paths for team in load_teams(showdown, format_id, path)]
        if not paths:
            count = max(2, battles // BATTLES_A_GENERATED_TEAM)
            teams = generate_teams(showdown, format_id, count, setting.config.seed)
    jobs = (
        CheckJob(matches, setting.config.max_turns, probe_every, compare_every, bool(paths))
        for matches in _matches(setting, teams, battles)
    )
    findings = Findings()
    with progress_bar("Checking", battles, " battles") as bar:
        for found in setting.workers.map(jobs):
            for outcome in found.failures:
                save_failure(setting.failures.path_for(outcome), outcome)
            findings.add(found)
            bar.set_postfix_str(f"{len(findings.failures)} failed", refresh=False)
            bar.update(found.counts["battles"])
    findings.counts["worker_restarts"] = setting.workers.restarts
    return findings


def _matches(setting: Setting, teams: list[str], battles: int) -> Iterator[list[Match]]:
    rng = setting.rng("verify", setting.dex.format)
    for done in range(0, battles, JOB_BATTLES):
        matches = []
        for _ in range(min(JOB_BATTLES, battles - done)):
            first, second = rng.choices(list(PLAYERS), list(PLAYERS.values()), k=2)
            matches.append(Match(setting.draw_battle(teams, rng), (first, second)))
        yield matches


def summarise(findings: Findings) -> dict[str, Any]:
    summary: dict[str, Any] = {
        **dict(sorted(findings.counts.items())),
        "failures": len(findings.failures),
    }
    if hits := findings.hits:
        summary["hits"] = len(hits)
        summary["hits_in_range"] = round(statistics.fmean(hit.in_range for hit in hits), 4)
        widths = (hit.most / max(1, hit.least) for hit in hits)
        summary["median_range"] = round(statistics.median(widths), 3)
    return summary
