"""Detects common training problems from a run's curves."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from vgc_rl.reporting.training_log import Curves

LEAST_ITERATIONS = 10
LEAST_ENTROPY = 0.25
HIGH_KL = 0.05
SPIKE_SHARE = 0.1
LEAST_EXPLAINED = 0.1
MOST_CUT = 0.05


class Diagnostic(NamedTuple):
    name: str
    evidence: str
    remedy: str


def diagnostics(curves: Curves) -> Iterator[Diagnostic]:
    def lately(tag: str) -> float | None:
        values = [value for _, value in curves.get(tag, ())]
        return fmean(values[-len(values) // 5 :]) if len(values) >= LEAST_ITERATIONS else None

    if (entropy := lately("train/entropy")) is not None and entropy < LEAST_ENTROPY:
        yield Diagnostic(
            "Entropy collapse",
            f"Entropy is down to {entropy:.2f} nats, so the agent hardly explores.",
            "Raise entropy_coef.",
        )
    # Before `train/policy_kl` existed, `train/kl` was that figure.
    kls = [value for _, value in curves.get("train/policy_kl") or curves.get("train/kl", [])]
    if (spikes := sum(kl > HIGH_KL for kl in kls)) > max(1, SPIKE_SHARE * len(kls)):
        yield Diagnostic(
            "KL spikes",
            f"{spikes} of {len(kls)} updates moved the policy by a KL of over {HIGH_KL}.",
            "Lower lr, or ppo_epochs.",
        )
    if (
        explained := lately("train/explained_variance")
    ) is not None and explained < LEAST_EXPLAINED:
        yield Diagnostic(
            "A flat value head",
            f"It explains {explained:.0%} of the variance of its targets.",
            "Raise value_coef, or warmup_episodes in a new run.",
        )
    if (cut := lately("battle/cut_share")) is not None and cut > MOST_CUT:
        yield Diagnostic(
            "Stalling",
            f"{cut:.0%} of the battles are cut at the turn limit.",
            "Raise max_turns if it is low; else set gamma a little under 1.",
        )
    if failed := max((value for _, value in curves.get("faults/failed_battles", ())), default=0):
        yield Diagnostic(
            "Failed battles",
            f"At least {failed:.0f} raised an error, and were dropped.",
            "Their files are in failed_battles, in run_dir.",
        )
