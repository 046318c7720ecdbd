"""Estimates what each change adds to a team's win rate, by Bayesian linear regression.

Each team that is played has several changes, so one battle says something about them all.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve, solve_triangular

from vgc_rl.teambuilding.changes import Change, Kind

Floats: TypeAlias = NDArray[np.float64]

PRIOR_STDS = {
    # Prior standard deviations, in win rate, of three effects: one shared by changes that remove
    # the same thing, one shared by changes that add the same thing, and each change's own.
    Kind.MOVE: (0.012, 0.010, 0.005),
    Kind.ITEM: (0.012, 0.012, 0.005),
    Kind.SPREAD: (0.008, 0.008, 0.008),
    Kind.MEMBER: (0.025, 0.025, 0.015),
}
NOISE = 0.17
"""The variance of a result among teams that meet the same opponent with the same dice."""


class _Block(NamedTuple):
    """A group of teams' results. Both arrays are centred over teams to remove the foe's effect."""

    columns: NDArray[np.intp]
    has: Floats
    """[teams, columns]"""
    wins: Floats
    """[teams, battles]"""
    foes: Sequence[str]


class Gains:
    def __init__(self, changes: Sequence[Change]) -> None:
        self._precision = np.linalg.inv(_prior_covariance(changes))
        self._evidence = self._precision @ np.array([change.prior for change in changes])
        self._blocks: list[_Block] = []
        self._solve()

    def _solve(self) -> None:
        self._root = np.linalg.cholesky(self._precision)
        self.means: Floats = cho_solve((self._root, True), self._evidence)

    def add(self, teams: Sequence[Sequence[int]], wins: Floats, foes: Sequence[str]) -> None:
        """Adds results. `teams` has each team's change indices, and `wins` is [teams, battles]."""
        columns = np.unique(np.array([number for team in teams for number in team], np.intp))
        has = np.array([np.isin(columns, team) for team in teams], float)
        block = _Block(columns, has - has.mean(0), wins - wins.mean(0), foes)
        self._blocks.append(block)
        self._precision[np.ix_(columns, columns)] += len(foes) * block.has.T @ block.has / NOISE
        self._evidence[columns] += block.has.T @ block.wins.sum(1) / NOISE
        self._solve()

    def draw(self, rng: np.random.Generator) -> Floats:
        """Samples every change's gain from the posterior."""
        noise = rng.standard_normal(len(self.means))
        gains: Floats = self.means + solve_triangular(self._root.T, noise)
        return gains

    def stds(self) -> Floats:
        stds: Floats = np.sqrt(np.linalg.inv(self._precision).diagonal())
        return stds

    def by_foe(self, number: int) -> dict[str, tuple[float, float]]:
        """Returns (residual times precision, precision) for one change against each opposing team.

        The residual is how far the change's gain against that team lay above its mean gain.
        """
        found: dict[str, tuple[float, float]] = {}
        for columns, has, wins, foes in self._blocks:
            for own in has.T[columns == number]:
                surprises = own @ (wins - (has @ self.means[columns])[:, None]) / NOISE
                for foe, surprise in zip(foes, surprises.tolist(), strict=True):
                    total, precision = found.get(foe, (0.0, 0.0))
                    found[foe] = total + surprise, precision + float(own @ own) / NOISE
        return found


def _prior_covariance(changes: Sequence[Change]) -> Floats:
    stds = np.array([PRIOR_STDS[change.kind] for change in changes])
    removals = [f"{change.kind} {change.place} {change.removes}" for change in changes]
    additions = [f"{change.kind} {change.after.species} {change.adds}" for change in changes]
    covariance: Floats = np.diag(stds[:, 2] ** 2)
    for names, std in zip((removals, additions), stds.T, strict=False):
        covariance += np.equal.outer(names, names) * np.outer(std, std)
    return covariance
