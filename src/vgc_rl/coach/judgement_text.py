"""The analysis of one decision, as a terminal shows it."""

from vgc_rl.coach.guesses import MARK
from vgc_rl.coach.review.findings import Judgement, Option

LETTERS = "ABC"


def judgement_text(judged: Judgement) -> str:
    columns = LETTERS[: len(judged.foe_options)]
    rows = [
        each
        for n, each in enumerate(judged.options)
        if n < len(LETTERS) or each.is_yours or each.against
    ]
    lines = [
        f"Your chance of winning. ~ marks choices as good as the best, and {MARK} guesses.",
        "",
    ]
    lines.append("  Overall" + "".join(f"  vs {letter}" for letter in columns))
    lines += map(_row, rows)
    if columns:
        lines += ["", "The foe is likely to play:"]
    for letter, option in zip(columns, judged.foe_options, strict=True):
        lines.append(f"  {letter} {option.chance:4.0%}  {option.choice}")
    lines += ["", judged.reason] * bool(judged.reason)
    return "\n".join(lines)


def _row(option: Option) -> str:
    cells = "".join(f"{chance:6.0%}" for chance in option.against)
    mark, yours = "~" if option.is_best else " ", "  (yours)" * option.is_yours
    return f"{mark} {option.win_chance:7.0%}{cells}  {option.choice}{yours}"
