"""How many stat points or EVs a format allows."""

from typing import NamedTuple

from vgc_rl.showdown.dex import Dex


class PointRules(NamedTuple):
    unit: str
    total: int
    most: int
    """Maximum points in one stat."""
    step: int
    """The fewest points that can change a stat."""
    nearby: int
    """The points that raise a stat by four."""

    @staticmethod
    def of(dex: Dex) -> "PointRules":
        if dex.is_champions:
            return PointRules("points", 66, 32, 1, 4)
        return PointRules("EVs", 508, 252, 4, 32)

    def amounts(self, least: int = 0) -> range:
        return range(least, self.most + 1, self.step)
