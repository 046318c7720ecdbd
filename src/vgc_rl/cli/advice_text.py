"""The advice, as a terminal shows it. Each function takes a part of `advise --json`."""

from collections.abc import Sequence
from typing import Any

MATCHUPS_AT_EACH_END = 5
HITS_A_SIDE = 8

Row = dict[str, Any]


def lineups_text(found: Row, agent: str) -> str:
    labels = [_lineup(row) for row in found["lineups"]]
    title = f"The best lineups against a foe who picks blindly, with {agent} playing both sides."
    parts = [f"{title}\n\n{_table(found['lineups'], labels)}"]
    if adaptive := found.get("adaptive"):
        parts.append(_adaptive_text(adaptive))
    speeds = (f"{row['speed']:>4}  {_whose(row, 'pokemon')}" for row in found["speeds"])
    parts.append("\n".join(["Speed on an empty field, with items, and as Megas.\n", *speeds]))
    hits = [
        f"{row['low']:>4.0%} to {row['high']:<4.0%}  "
        f"{_whose(row, 'attacker')}: {row['move']} on {row['target']}"
        for is_mine in (True, False)
        for row in [row for row in found["damage"] if row["is_mine"] == is_mine][:HITS_A_SIDE]
    ]
    parts.append("\n".join(["The hardest hits there; --json has them all.\n", *hits]))
    return "\n\n".join([*parts, f"Heat map: {found['heat_map']}"])


def _adaptive_text(adaptive: Row) -> str:
    return "\n".join(
        [
            f"Against a foe who adapts, this mix keeps roughly {adaptive['win_chance']:.0%}.\n",
            *(f"{row['share']:>4.0%}  {_lineup(row)}" for row in adaptive["mix"]),
            "\nThat foe's likeliest leads:\n",
            *(f"{row['share']:>4.0%}  {' + '.join(row['leads'])}" for row in adaptive["foe_leads"]),
        ]
    )


def matchups_text(found: Row, agent: str) -> str:
    rows = found["matchups"]
    count = min(MATCHUPS_AT_EACH_END, len(rows) // 2)
    ends = {
        "best": rows[: min(MATCHUPS_AT_EACH_END, len(rows) - count)],
        "worst": rows[::-1][:count],
    }
    parts = [
        f"The {word} of {len(rows)} matchups, with {agent} playing both sides.\n\n"
        + _table(part, [row["team"] for row in part])
        for word, part in ends.items()
    ]
    if dearest := [row for row in found["pokemon"] if row["cost"] > 0][:MATCHUPS_AT_EACH_END]:
        lines = ["The opposing Pokémon that cost the most.\n", "wins  without it  teams"]
        lines += [
            f"{row['win_rate']:>4.0%}  {row['without']:>10.0%}  {row['teams']:>5}  {row['name']}"
            for row in dearest
        ]
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _lineup(row: Row) -> str:
    return f"{' + '.join(row['leads'])}, then {' + '.join(row['back'])}"


def _whose(row: Row, key: str) -> str:
    return str(row[key]) if row["is_mine"] else f"the foe's {row[key]}"


def _table(rows: Sequence[Row], labels: Sequence[str]) -> str:
    lines = ["wins  95% interval  battles"]
    for row, label in zip(rows, labels, strict=True):
        interval = "{:.0%} to {:.0%}".format(*row["ci95"])
        lines.append(f"{row['win_rate']:>4.0%}  {interval:<12}  {row['battles']:>7}  {label}")
    return "\n".join(lines)
