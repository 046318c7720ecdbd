"""What many games of one player have in common."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from vgc_rl.coach.review.findings import Review

MOST_ROWS = 15


@dataclass
class Record:
    name: str
    games: int
    wins: int


@dataclass
class Habit:
    fault: str
    times: int
    cost: float
    """In chances of winning, summed over those turns."""


@dataclass
class Summary:
    games: int
    wins: int
    swings: dict[str, float]
    """The mean, for a game, of each part: `choice`, `read` and `dice`."""
    by_leads: list[Record]
    by_foe: list[Record]
    mistakes: list[Habit]
    """Those made more than once, the dearest first."""


def summarise(reviews: Sequence[Review]) -> Summary:
    return Summary(
        games=len(reviews),
        wins=sum(review.result == "won" for review in reviews),
        swings={part: fmean(r.total(part) for r in reviews) for part in ("choice", "read", "dice")},
        by_leads=_records(reviews, lambda review: [" + ".join(sorted(review.leads))]),
        by_foe=_records(reviews, lambda review: review.foes),
        mistakes=_habits(reviews),
    )


def _records(reviews: Sequence[Review], names: Callable[[Review], Iterable[str]]) -> list[Record]:
    results = defaultdict(list)
    for review in reviews:
        for name in names(review):
            results[name].append(review.result == "won")
    records = (Record(name, len(wins), sum(wins)) for name, wins in results.items())
    return sorted(records, key=lambda record: -record.games)[:MOST_ROWS]


def _habits(reviews: Sequence[Review]) -> list[Habit]:
    costs = defaultdict(list)
    for turn in (turn for review in reviews for turn in review.turns):
        for fault in turn.faults:
            costs[fault].append(-turn.swing.parts["choice"] / len(turn.faults))
    habits = (Habit(fault, len(each), sum(each)) for fault, each in costs.items() if each[1:])
    return sorted(habits, key=lambda habit: -habit.cost)[:MOST_ROWS]
