"""The commands that tell which agent is better."""

import json
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.agents.roster import NeuralSpec
from vgc_rl.cli.options import (
    AGENT_HELP,
    MAX_BATTLES,
    AgentName,
    Battles,
    ConfigFile,
    Json,
    Mode,
    ModeOption,
    Overrides,
    TeamA,
    TeamB,
)
from vgc_rl.coach.commentary import Commentator, page_keeper
from vgc_rl.config import Config, load_config
from vgc_rl.errors import UserError
from vgc_rl.evaluation.cross_play import cross_play, default_agents
from vgc_rl.evaluation.matches import Pairing, play_pairing, with_workers_for
from vgc_rl.evaluation.score import A, B
from vgc_rl.evaluation.value_error import PLAYS, measure_value_error
from vgc_rl.reporting.heat_map import heat_map_png, table_text
from vgc_rl.runtime.agent_names import find_agent, find_player, is_neural
from vgc_rl.runtime.context import open_context
from vgc_rl.runtime.outputs import require_replaceable, write_output
from vgc_rl.teams.library import default_teams_name

app = typer.Typer()


@app.command("eval")
def evaluate(
    a: AgentName,
    b: AgentName,
    battles: Battles = 200,
    mode: ModeOption = Mode.GREEDY,
    team_a: TeamA = None,
    team_b: TeamB = None,
    save_replays: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save a replay page of each battle here, from A's side."),
    ] = None,
    blunders: Annotated[
        bool,
        typer.Option(
            "--blunders",
            help="Count each agent's blunders: moves that it could know were pointless.",
        ),
    ] = False,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Play A against B, in pairs of battles with teams and seats swapped."""
    settings = load_config(config, overrides or ())
    with open_context(with_workers_for(settings, (a, b), battles)) as context:
        context.dispatcher.warm_up(settings, with_torch=is_neural(a) or is_neural(b))
        dex, teams = context.dex, context.teams
        first, second = (find_player(settings, dex, name, mode) for name in (a, b))
        pairing = Pairing.of(first, second, teams, team_a, team_b)
        pairing, keep = pairing._replace(counts_blunders=blunders), None
        if save_replays:
            keep = page_keeper(Commentator(settings, dex, teams, a), save_replays, a, b)
        title = f"{a} against {b}"
        score = play_pairing(settings, context.dispatcher, pairing, battles, title, keep)
    if as_json:
        print(json.dumps({"mode": mode.value, **score.as_json()}))
        return
    held = pairing.describe_teams(_teams_label(settings), team_a, team_b)
    print(f"{score.describe(a, b)} {held}.")
    if score.errors:
        print(f"{score.errors} more battles failed, and are not counted.")
    for line in score.search.describe():
        print(line)
    if blunders:
        print(f"{score.blunders[A].describe(a)}\n{score.blunders[B].describe(b)}")


@app.command()
def rate(
    agents: Annotated[
        list[str] | None,
        typer.Argument(help=f"{AGENT_HELP} Default: the heuristics, latest and best."),
    ] = None,
    battles: Annotated[
        int,
        typer.Option(
            "-n", "--battles", min=1, max=MAX_BATTLES, help="Battles for each pair of agents."
        ),
    ] = 200,
    mode: ModeOption = Mode.GREEDY,
    heat_map: Annotated[
        Path | None,
        typer.Option(
            help="Where to save the heat map of win rates. Default: ratings.png in run_dir."
        ),
    ] = None,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Play every agent against every other, and rate them."""
    settings = load_config(config, overrides or ())
    require_replaceable(heat_map, "rate")
    with open_context(settings) as context:
        table = cross_play(context, agents or default_agents(settings), battles, mode)
    path, rates = heat_map or settings.run_dir / "ratings.png", table.win_rates()
    title = f"How often the row wins: {battles} battles a pair, {mode.value}"
    if as_json:
        print(json.dumps({"mode": mode.value, **table.as_json(), "heat_map": str(path)}))
    else:
        own = "".join(f" {name} holds its own team." for name in table.specialists)
        print(f"{title}, on {_teams_label(settings)}.{own}\n")
        print(f"{table_text(table.ratings, rates)}\n")
        if failed := sum(score.errors for score in table.scores.values()) // 2:
            print(f"{failed} battles failed, and are not counted.")
        for line in table.search().describe():
            print(line)
        print(f"Heat map: {path}")
    write_output(path, heat_map_png(table.ratings, rates, title), "rate")


@app.command()
def value_error(
    agent: Annotated[str, typer.Argument(help="A neural agent, named as for `eval`.")],
    starts: Annotated[
        int,
        typer.Option(
            "-n",
            "--starts",
            min=2,
            max=MAX_BATTLES // PLAYS,
            help=f"Number of starting positions. Each is played {PLAYS} times.",
        ),
    ] = 1000,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Measure the error of an agent's estimated win chance at turn 1."""
    settings = load_config(config, overrides or ())
    with open_context(settings) as context:
        network = find_agent(settings, context.dex, agent, greedy=False)
        if not isinstance(network, NeuralSpec):
            raise UserError(f"This measures a network's value head, and {agent} is not a network.")
        found = measure_value_error(settings, context.dispatcher, context.teams, network, starts)
    if as_json:
        print(json.dumps(found._asdict()))
        return
    error, low, high, spread = (100 * each for each in (found.error, *found.ci95, found.spread))
    print(
        f"At turn 1, {agent} is wrong about its chance of winning by {error:.1f} points (95% "
        f"interval {low:.1f} to {high:.1f}), over {found.starts:,} starts on "
        f"{_teams_label(settings)}. Always saying 50% would be wrong by {spread:.1f}."
    )


def _teams_label(config: Config) -> str:
    return str(config.eval_teams or config.teams or default_teams_name(config.base_format))
