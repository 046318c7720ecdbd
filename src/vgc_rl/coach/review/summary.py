"""Summarises the reviews of many games by one player."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from vgc_rl.coach.review.findings import Review
from vgc_rl.replays.human.decisions import BROUGHT

MOST_HABITS = 15


@dataclass
class Record:
    name: str
    games: int
    wins: int


@dataclass
class MoveRecord(Record):
    """A move's record, over the games in which it was used."""

    uses: int


@dataclass
class Habit:
    fault: str
    times: int
    cost: float
    """Total win chance lost to this fault. A mistake's loss is split equally among its faults."""


@dataclass
class Summary:
    games: int
    wins: int
    swings: dict[str, float]
    """The mean per game of each part of the swing: `choice`, `read`, `dice` and `rest`."""
    by_leads: list[Record]
    by_lineup: list[Record]
    by_gimmick: list[Record]
    by_move: list[MoveRecord]
    by_foe: list[Record]
    mistakes: list[Habit]
    """The mistakes that were made more than once, costliest first."""


def summarise(reviews: Sequence[Review]) -> Summary:
    uses = sum((Counter(review.moves) for review in reviews), Counter[str]())
    by_move = sorted(_records(reviews, lambda review: review.moves), key=lambda each: each.name)
    parts = ("choice", "read", "dice", "rest")
    return Summary(
        games=len(reviews),
        wins=sum(review.result == "won" for review in reviews),
        swings={part: fmean(review.total(part) for review in reviews) for part in parts},
        by_leads=_records(reviews, lambda review: [" + ".join(sorted(review.leads))]),
        by_lineup=_records(reviews, lambda review: [lineup_name(review.brought)]),
        by_gimmick=_records(reviews, lambda review: [review.gimmick or "None"]),
        by_move=[MoveRecord(m.name, m.games, m.wins, uses[m.name]) for m in by_move],
        by_foe=_records(reviews, lambda review: review.foes),
        mistakes=_habits(reviews),
    )


def lineup_name(seen: Sequence[str]) -> str:
    unseen = BROUGHT - len(seen)
    return ", ".join(sorted(seen)) + f" and {unseen} not shown" * (unseen > 0)


def _records(reviews: Sequence[Review], names: Callable[[Review], Iterable[str]]) -> list[Record]:
    results = defaultdict(list)
    for review in reviews:
        for name in names(review):
            results[name].append(review.result == "won")
    records = (Record(name, len(wins), sum(wins)) for name, wins in results.items())
    return sorted(records, key=lambda record: -record.games)


def _habits(reviews: Sequence[Review]) -> list[Habit]:
    costs = defaultdict(list)
    for mistake in (each for review in reviews for each in review.mistakes):
        for fault in mistake.faults:
            costs[fault].append(mistake.loss / len(mistake.faults))
    habits = (Habit(fault, len(each), sum(each)) for fault, each in costs.items() if each[1:])
    return sorted(habits, key=lambda habit: -habit.cost)[:MOST_HABITS]
