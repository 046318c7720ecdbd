"""The commands that tell which agent is better."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vgc_rl.cli.options import (
    AGENT_HELP,
    Agent,
    Battles,
    ConfigFile,
    Json,
    Mode,
    ModeOption,
    Overrides,
    TeamA,
    TeamB,
)
from vgc_rl.config import Config
from vgc_rl.config_file import load_config
from vgc_rl.errors import UserError
from vgc_rl.files import write_atomically
from vgc_rl.reporting.console import progress_bar

if TYPE_CHECKING:
    from vgc_rl.stages.setting import Setting

app = typer.Typer()


@app.command("eval")
def evaluate(
    a: Agent,
    b: Agent,
    battles: Battles = 200,
    mode: ModeOption = Mode.GREEDY,
    team_a: TeamA = None,
    team_b: TeamB = None,
    save_replays: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep a page of each battle, as A saw it.")
    ] = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Play A against B, in pairs of battles with teams and seats swapped."""
    settings = load_config(config, overrides or ())
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        print_evaluation(setting, a, b, battles, mode, team_a, team_b, as_json, save_replays)


def print_evaluation(
    setting: "Setting",
    a: str,
    b: str,
    battles: int,
    mode: Mode = Mode.GREEDY,
    team_a: Path | None = None,
    team_b: Path | None = None,
    as_json: bool = False,
    save_replays: Path | None = None,
) -> None:
    from vgc_rl.stages.commentary import page_keeper
    from vgc_rl.stages.evaluation import Score, pairing_of, play_pairings

    pairing = pairing_of(setting, a, b, mode is Mode.GREEDY, team_a, team_b)
    keep = page_keeper(setting, save_replays, a, b) if save_replays else None
    with progress_bar(f"{a} against {b}", battles, " battles") as bar:

        def show(played: int, score: Score) -> None:
            bar.set_postfix_str(f"wins {score.win_rate:.1%}", refresh=False)
            bar.update(played)

        [score] = play_pairings(setting, [pairing], battles, on_progress=show, on_replay=keep)
    if not score.battles:
        raise UserError("Every battle failed, so there is no result.")
    if as_json:
        print(json.dumps({"mode": mode.value, **score.as_json()}))
        return
    usual = _teams_label(setting.config)
    held = (
        f"with {team_a or usual} against {team_b or usual}" if team_a or team_b else f"on {usual}"
    )
    print(f"{score.describe(a, b)} {held}.")
    if score.errors:
        print(f"{score.errors} more battles failed, and are not counted.")
    for line in score.search.describe():
        print(line)


@app.command()
def rate(
    agents: Annotated[
        list[str] | None,
        typer.Argument(help=f"{AGENT_HELP} Default: the heuristics, latest and best."),
    ] = None,
    battles: Annotated[int, typer.Option("-n", "--battles", min=1, help="For each pair.")] = 200,
    mode: ModeOption = Mode.GREEDY,
    heat_map: Annotated[
        Path | None, typer.Option(help="The picture's file. Default: ratings.png, in run_dir.")
    ] = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Play every agent against every other, and rate them."""
    settings = load_config(config, overrides or ())
    from vgc_rl.reporting.heat_map import heat_map_png, table_text
    from vgc_rl.stages.cross_play import cross_play, default_agents
    from vgc_rl.stages.setting import open_setting

    with open_setting(settings) as setting:
        table = cross_play(setting, agents or default_agents(setting), battles, mode is Mode.GREEDY)
    path, rates = heat_map or settings.run_dir / "ratings.png", table.win_rates()
    title = f"How often the row wins: {battles} battles a pair, {mode.value}"
    if as_json:
        print(json.dumps({"mode": mode.value, **table.as_json(), "heat_map": str(path)}))
    else:
        print(f"{title}, on {_teams_label(settings)}.\n\n{table_text(table.ratings, rates)}\n")
        if failed := sum(score.errors for score in table.scores.values()) // 2:
            print(f"{failed} battles failed, and are not counted.")
        for line in table.search().describe():
            print(line)
        print(f"Heat map: {path}")
    write_atomically(path, heat_map_png(table.ratings, rates, title))


def _teams_label(config: Config) -> str:
    return str(config.eval_teams or config.teams or "the bundled teams")
