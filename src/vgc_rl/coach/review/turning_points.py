"""The turns of a review that mattered most, each in a few sentences."""

from typing import NamedTuple

from vgc_rl.coach.review.findings import Judgement, Review, TurnReview, is_hidden

LEAST_SWING = 0.15
MOST_SWINGS = 3
LEAST_PART = 0.05


class TurningPoint(NamedTuple):
    turn: int
    text: str


def turning_points(review: Review) -> list[TurningPoint]:
    """Returns every turn with a mistake, and those with the largest swings, in game order."""
    others = (turn for turn in review.turns if not _mistakes_in(turn))
    swings = sorted(others, key=lambda turn: -abs(_whole(turn)))[:MOST_SWINGS]
    return [
        TurningPoint(turn.turn, _account_of(turn))
        for turn in review.turns
        if _mistakes_in(turn) or (turn in swings and abs(_whole(turn)) >= LEAST_SWING)
    ]


def _whole(turn: TurnReview) -> float:
    return sum(turn.swing.parts.values())


def _mistakes_in(turn: TurnReview) -> list[Judgement]:
    return [each for each in (turn, turn.replacement) if each and each.is_mistake]


def _account_of(turn: TurnReview) -> str:
    """Describes the turn's swing, naming each sizeable part, largest first, to account for it."""
    parts = {name: part for name, part in turn.swing.parts.items() if abs(part) >= LEAST_PART}
    if turn.verdict == "best":
        parts.pop("choice", None)
    after = min(1.0, max(0.0, turn.win_chance + _whole(turn)))
    sentences = [f"Your chance went from {turn.win_chance:.0%} to {after:.0%}."]
    for name in sorted(parts, key=lambda each: -abs(parts[each])):
        sentences.append(_sentence(turn, name, parts[name]))
    if turn.replacement and turn.replacement.is_mistake:
        sentences.append(_mistake("Your replacement", turn.replacement))
    return " ".join(sentences)


def _sentence(turn: TurnReview, part: str, size: float) -> str:
    points = f"{'gained' if size > 0 else 'cost'} you {abs(100 * size):.0f} points"
    if part == "choice":
        return _mistake("Your choice", turn)
    if part == "read":
        guesses = ", with stats or sets that differ from the guesses,"
        subject = "The foe's choice" + guesses * (abs(turn.swing.misfit) >= LEAST_PART)
        shown = (
            "the log hides it" if is_hidden(turn.foe_played) else f"it played “{turn.foe_played}”"
        )
        return f"{subject} {points}: {shown}."
    if part == "dice":
        return f"The dice {points}: {', '.join(turn.swing.causes)}."
    change = f"{'raised' if size > 0 else 'lowered'} its estimate by {abs(100 * size):.0f} points"
    return f"Once it saw the next turn, the judge {change}."


def _mistake(subject: str, judged: Judgement) -> str:
    return (
        f"{subject} cost you {100 * judged.loss:.0f} points: you played “{judged.played}”, and "
        f"“{judged.best}” was better."
    )
