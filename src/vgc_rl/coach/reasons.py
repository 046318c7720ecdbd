"""One sentence on why a choice fared better than another, from the turns that were played out."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from vgc_rl.battle.state import BattleState
from vgc_rl.coach.course import Course
from vgc_rl.reporting.narration import word

LEAST_DIFFERENCE = 0.2
"""Smallest difference worth reporting: in an event's share of trials, or in HP (full HP is 1)."""
EFFECT_WEIGHT = 0.5
"""Weight of any other effect, relative to a knock-out."""


class Tried(NamedTuple):
    label: str
    """What the sentence calls the choice, such as "your choice"."""
    courses: Sequence[Course]


class _Event(NamedTuple):
    against: str
    """The side that the event went against, followed by the Pokémon's name if it affected one."""
    words: str
    """The event's text template, or empty for a knock-out."""


def reason(state: BattleState, better: Tried, worse: Tried) -> str:
    shares = [_shares(each.courses) for each in (better, worse)]

    def edge(event: _Event) -> float:
        gain = shares[0].get(event, 0) - shares[1].get(event, 0)
        return -gain if event.against.startswith(state.role) else gain

    telling = [
        event for event in sorted({*shares[0], *shares[1]}) if edge(event) >= LEAST_DIFFERENCE
    ]
    if not telling:
        return _by_damage(state, better, worse)
    event = max(telling, key=lambda each: edge(each) * (EFFECT_WEIGHT if each.words else 1))
    (more, often), (less, seldom) = sorted(
        zip((better, worse), (each.get(event, 0) for each in shares), strict=True),
        key=lambda each: -each[1],
    )
    return (
        f"With {more.label}, {_in_words(event, more.courses, state.role)} in {10 * often:.0f} of "
        f"10 cases, against {10 * seldom:.0f} with {less.label}."
    )


def _shares(courses: Sequence[Course]) -> dict[_Event, float]:
    counts = Counter[_Event]()
    for course in courses:
        events = [*((victim, "") for victim in course.knock_outs), *course.effects]
        counts.update({_Event(_off_field(who), words) for who, words in events})
    return {event: count / len(courses) for event, count in counts.items()}


def _off_field(who: str) -> str:
    """Drops the slot letter from a protocol name, so that it is the same in either slot."""
    return who[:2] + who[3:]


def _in_words(event: _Event, courses: Sequence[Course], role: str) -> str:
    if event.against in ("p1", "p2"):
        return event.words.format("the foe" if event.against == role else "you")
    victim = word(event.against, role)
    if event.words:
        return event.words.format(victim)
    found = [
        knock_out
        for course in courses
        for who, knock_out in course.knock_outs.items()
        if _off_field(who) == event.against
    ]
    [(attacker, times)] = Counter(each.attacker for each in found).most_common(1)
    # Mention the attacker or the timing only if it holds in nearly all of these knock-outs.
    is_usual = 0.9 * len(found)
    when = " before it moves" * (sum(each.is_before_moving for each in found) >= is_usual)
    if attacker and times >= is_usual:
        return f"{word(attacker, role)} knocks out {victim}{when}"
    return f"{victim} is knocked out{when}"


def _by_damage(state: BattleState, better: Tried, worse: Tried) -> str:
    gains = {}
    for is_mine in (True, False):
        kept, otherwise = (_hp_lost(state, each.courses, is_mine) for each in (better, worse))
        gains[is_mine] = otherwise - kept if is_mine else kept - otherwise
    is_mine = max(gains, key=gains.__getitem__)
    if gains[is_mine] < LEAST_DIFFERENCE:
        return (
            f"No knock-out or damage in this turn explains it: the judge prefers the position that "
            f"{better.label} leaves to the one after {worse.label}."
        )
    return (
        f"With {better.label}, you {'take' if is_mine else 'deal'} {'less' if is_mine else 'more'} "
        f"damage than with {worse.label}, by {gains[is_mine]:.0%} of one Pokémon's HP on average."
    )


def _hp_lost(state: BattleState, courses: Sequence[Course], is_mine: bool) -> float:
    return fmean(
        sum(
            _hp_before(state, course.names[place]) - hp
            for place, hp in course.hp.items()
            if place.startswith(state.role) == is_mine
        )
        for course in courses
    )


def _hp_before(state: BattleState, who: str) -> float:
    """Returns the HP fraction before the turn. A Pokémon not yet seen has no name, and full HP."""
    name = who.partition(": ")[2]
    return next((mon.hp for mon in state.side(who).team if mon.name == name), 1.0)
