"""The command that advises a player."""

import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from vgc_rl.cli.options import AGENT_HELP, ConfigFile, Json, Mode, ModeOption, Overrides
from vgc_rl.coach.advice import Advice, Adviser
from vgc_rl.config import load_config
from vgc_rl.errors import UserError
from vgc_rl.files import write_atomically
from vgc_rl.reporting.heat_map import grid_png
from vgc_rl.runtime.agent_names import find_agent, ready_agent
from vgc_rl.runtime.archive import require_replaceable
from vgc_rl.runtime.context import open_context

LINEUP_BATTLES = 1800
MATCHUP_BATTLES = 100
MATCHUPS_AT_EACH_END = 5

Row = dict[str, Any]

app = typer.Typer()


@app.command()
def advise(
    my_team: Path,
    their_team: Annotated[Path, typer.Argument(help="One team, or a folder or file of several.")],
    agent: Annotated[
        str | None,
        typer.Option(
            help=f"Who plays both sides: {AGENT_HELP} "
            "Default: pretrained or, outside Reg M-B, latest if there is one."
        ),
    ] = None,
    battles: Annotated[
        int | None,
        typer.Option(
            "-n",
            "--battles",
            min=1,
            help=f"Default: {LINEUP_BATTLES}, or {MATCHUP_BATTLES} for each of several teams.",
        ),
    ] = None,
    mode: ModeOption = Mode.SAMPLED,
    heat_map: Annotated[
        Path | None, typer.Option(help="The picture's file. Default: advice.png, in run_dir.")
    ] = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Find the best leads and back pairs against one team, or the best and worst of several."""
    settings = load_config(config, overrides or ())
    require_replaceable(heat_map, ".png")
    agent = agent or ready_agent(settings)
    with open_context(settings) as context:
        teams = context.teams
        (mine, *more), opponents = teams.load(my_team), teams.load(their_team)
        if more:
            raise UserError(f"{my_team} holds {len(more) + 1} teams. Give one.")
        spec = find_agent(settings, context.dex, agent, mode is Mode.GREEDY)
        adviser = Adviser(settings, context.dispatcher, spec, mine)
        if len(opponents) > 1:
            scores = adviser.matchups(opponents, battles or MATCHUP_BATTLES)
            rows = [{"team": teams.name(team), **s.as_json()} for team, s in scores.items()]
            print(json.dumps({"matchups": rows}) if as_json else _matchups_text(rows, agent))
            return
        advice = adviser.lineups(opponents[0], battles or LINEUP_BATTLES)
        names = teams.members(mine)
    path = heat_map or settings.run_dir / "advice.png"
    rows = [
        {"leads": [names[i] for i in leads], "back": [names[i] for i in back], **score.as_json()}
        for (leads, back), score in advice.finalists.items()
    ]
    if as_json:
        print(json.dumps({"lineups": rows, "heat_map": str(path)}))
    else:
        labels = [f"{' + '.join(row['leads'])}, then {' + '.join(row['back'])}" for row in rows]
        print(f"The best lineups, with {agent} playing both sides.\n\n{_table(rows, labels)}")
        print(f"\nHeat map: {path}")
    write_atomically(path, _picture(advice, names))


def _matchups_text(rows: Sequence[Row], agent: str) -> str:
    count = min(MATCHUPS_AT_EACH_END, len(rows) // 2)
    ends = {
        "best": rows[: min(MATCHUPS_AT_EACH_END, len(rows) - count)],
        "worst": rows[::-1][:count],
    }
    return "\n\n".join(
        f"The {word} of {len(rows)} matchups, with {agent} playing both sides.\n\n"
        + _table(part, [row["team"] for row in part])
        for word, part in ends.items()
    )


def _table(rows: Sequence[Row], labels: Sequence[str]) -> str:
    lines = ["wins  95% interval  battles"]
    for row, label in zip(rows, labels, strict=True):
        interval = "{:.0%} to {:.0%}".format(*row["ci95"])
        lines.append(f"{row['win_rate']:>4.0%}  {interval:<12}  {row['battles']:>7}  {label}")
    return "\n".join(lines)


def _picture(advice: Advice, names: Sequence[str]) -> bytes:
    rates = {(leads, back): score.win_rate for (leads, back), score in advice.tried.items()}
    pairs = list(itertools.combinations(range(len(names)), 2))
    labels = [f"{names[one]} + {names[other]}" for one, other in pairs]
    least = min(score.battles for score in advice.tried.values())
    title = f"Wins by leads (rows) and back pair (columns). Most cells are rough: {least} battles"
    return grid_png(labels, labels, [[rates.get((r, c)) for c in pairs] for r in pairs], title)
