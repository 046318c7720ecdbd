"""Formats advice for the terminal. Each function takes a part of the output of `advise --json`."""

from collections.abc import Sequence
from statistics import fmean

from vgc_rl.cli.spread_text import DAMAGE_NOTE, Row, conditions_text, damage_text
from vgc_rl.cli.team_text import in_its_hands
from vgc_rl.teambuilding.move_use import RareMove

MATCHUPS_AT_EACH_END = 5
MATCHUPS_EXPLAINED = 3
HITS_A_SIDE, CHANGED_HITS_A_SIDE = 8, 3
OFTEN_IDLE = 0.1


def lineups_text(found: Row, agent: str) -> str:
    labels = [_lineup(row) for row in found["lineups"]]
    habits = found.get("their_habits")
    foe = "those lineups" if habits and habits["games"] else "the agent's own lineups"
    title = f"The best lineups against {foe}, with {agent} playing both sides."
    parts = [_habits_text(habits)] if habits else []
    parts.append(f"{title}\n\n{_table(found['lineups'], labels)}")
    if answers := found.get("after_game_1"):
        parts.append(_answers_text(answers))
    if adaptive := found.get("adaptive"):
        parts.append(_adaptive_text(adaptive))
    if found["lost_games"]["games"]:
        parts.append(_lost_text("With the best lineups", found["lost_games"]))
    parts += [_speeds_text(found["speeds"]), _damage_text("on an empty field", found["damage"])]
    for name, rows in found["damage_by_field"].items():
        parts += [_damage_text(f"that change in {name}", rows, CHANGED_HITS_A_SIDE)] * bool(rows)
    parts.append(f"{DAMAGE_NOTE} --json has every row.\nHeat map: {found['heat_map']}")
    return "\n\n".join([*parts, _caveat(found, agent)])


def _habits_text(habits: Row) -> str:
    if games := habits["games"]:
        lines = [f"What the foe brought in {games} game{'s' * (games > 1)} with this team."]
    else:
        lines = [
            "What people would bring with the foe's team, as predicted by a model of their games."
        ]
    for title, key in (("Leads", "leads"), ("Four", "fours"), ("Mega or Tera", "gimmicks")):
        lines += ["", f"{title}:"] * bool(habits[key])
        lines += [f"{row['share']:>4.0%}  {row['name']}" for row in habits[key]]
    return "\n".join(lines)


def _answers_text(answers: list[Row]) -> str:
    count = answers[0]["kept"]["battles"]
    lines = [f"What to bring after game 1, by the leads that you expect ({count} battles each).\n"]
    for row in answers:
        leads = " + ".join(row["their_leads"]) + ", a likely counter" * row["is_counter"]
        kept, change = row["kept"]["win_rate"], row["change"]
        if change:
            advice = f"change to {_lineup(change)}, for {change['win_rate']:.0%} and not {kept:.0%}"
        else:
            advice = f"the first lineup wins {kept:.0%}, and no change did clearly better"
        lines.append(f"- Against {leads}: {advice}.")
    return "\n".join(lines)


def _speeds_text(rows: list[Row]) -> str:
    """Formats the Speed table. A weather or terrain gets a column only if it changes a Speed."""
    fields = [n for n in rows[0]["by_field"] if any(r["by_field"][n] != r["speed"] for r in rows)]
    titles = ["Speed", "Tailwind", *fields, "Trick Room"]
    lines = [
        "Speed, with items and abilities, and as Megas. The Trick Room column is the move order.\n"
    ]
    lines.append("  ".join(titles))
    for row in rows:
        cells = [
            row["speed"],
            row["tailwind"],
            *map(row["by_field"].get, fields),
            row["trick_room"],
        ]
        figures = (f"{cell:>{len(title)}}" for cell, title in zip(cells, titles, strict=True))
        lines.append("  ".join([*figures, _whose(row, "pokemon")]))
    return "\n".join(lines)


def _damage_text(where: str, rows: list[Row], most: int = HITS_A_SIDE) -> str:
    hits = [
        f"{damage_text(row):<27}{_whose(row, 'attacker')}: {row['move']} on {row['target']}"
        + conditions_text(row)
        for is_mine in (True, False)
        for row in [row for row in rows if row["is_mine"] == is_mine][:most]
    ]
    return "\n".join([f"The hardest hits {where}.\n", *hits])


def _lost_text(title: str, lost: Row) -> str:
    lines = [f"{title}, in the {lost['games']} lost game{'s' * (lost['games'] > 1)}:"]
    lines += [
        "- Their {attacker} knocked out your {victim} with {move} in {share:.0%}.".format(**row)
        for row in lost["knock_outs"]
    ]
    if lost["foe_first"] is not None:
        lines.append(f"- Their attacks came before yours {lost['foe_first']:.0%} of the time.")
    if others := lost["pokemon"][1:]:
        least = lost["pokemon"][0]
        idle = f" It never moved in {least['never_moved']:.0%} of them."
        lines.append(
            f"- Your {least['name']} dealt the least: {least['damage']:.0%} of one Pokémon's HP in "
            f"each game that it entered, against {fmean(row['damage'] for row in others):.0%} "
            f"for the others.{idle * (least['never_moved'] >= OFTEN_IDLE)}"
        )
    return "\n".join(lines)


def _caveat(found: Row, agent: str) -> str:
    return in_its_hands(agent, [RareMove(**row) for row in found["rare_moves"]])


def _adaptive_text(adaptive: Row) -> str:
    score = "{win_rate:.0%} ({ci95[0]:.0%} to {ci95[1]:.0%}) of {battles} battles"
    return "\n".join(
        [
            "Against a foe who adapts, draw your lineup from this mix.\n",
            *(f"{row['share']:>4.0%}  {_lineup(row)}" for row in adaptive["mix"]),
            f"\nIt won {score.format(**adaptive['played'])} against that foe's expected leads:\n",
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
    worst = [row for row in ends["worst"][:MATCHUPS_EXPLAINED] if row["lost_games"]["games"]]
    parts += [_lost_text(f"Against {row['team']}", row["lost_games"]) for row in worst]
    return "\n\n".join([*parts, _caveat(found, agent)])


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
