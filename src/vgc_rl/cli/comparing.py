"""The command that compares two versions of a team."""

import json
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli.options import MAX_BATTLES, ConfigFile, Json, Mode, ModeOption, Overrides, Simulator
from vgc_rl.coach.comparison import PairedScore, play_both, scores_by
from vgc_rl.config import load_config
from vgc_rl.runtime.agent_names import find_agent, ready_agent
from vgc_rl.runtime.context import open_context

FIELD_TEAMS = 200
ROWS_SHOWN = 5
BATTLES_TO_TELL_A_TEAM = 30

app = typer.Typer()


@app.command()
def compare(
    team_a: Path,
    team_b: Path,
    field: Annotated[
        Path | None, typer.Option(help="The opposing teams. Default: ones like people's.")
    ] = None,
    battles: Annotated[
        int, typer.Option("-n", "--battles", min=1, max=MAX_BATTLES, help="For each team.")
    ] = 1000,
    agent: Simulator = None,
    mode: ModeOption = Mode.GREEDY,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Find which of two teams is better, and against what."""
    settings = load_config(config, overrides or ())
    agent = agent or ready_agent(settings)
    with open_context(settings) as context:
        teams = context.teams
        pair = teams.load_one(team_a), teams.load_one(team_b)
        foes = teams.load(field) if field else teams.like_peoples(min(FIELD_TEAMS, battles))
        spec = find_agent(settings, context.dex, agent, mode is Mode.GREEDY)
        results = play_both(settings, context.dispatcher, spec, pair, foes, battles)
    [overall] = scores_by(results, lambda _: ["all"]).values()
    by_team = scores_by(results, lambda foe: [teams.name(foe)])
    by_pokemon = scores_by(results, teams.members)
    if as_json:
        rows = {
            "matchups": [{"team": name, **score.as_json()} for name, score in by_team.items()],
            "pokemon": [{"name": name, **score.as_json()} for name, score in by_pokemon.items()],
        }
        print(json.dumps(overall.as_json() | {"errors": battles - overall.battles} | rows))
        return
    print(f"A is {team_a}, and B is {team_b}. {agent} plays both sides, against {len(foes)} teams.")
    print(_verdict(overall, is_same=pair[0] == pair[1]))
    if overall.only_a or overall.only_b:
        is_by_team = battles >= BATTLES_TO_TELL_A_TEAM * len(foes)
        print(f"\n{_table(by_team if is_by_team else by_pokemon)}")


def _verdict(score: PairedScore, is_same: bool) -> str:
    figures = score.as_json()
    rates = "A wins {win_rate_a:.1%} and B {win_rate_b:.1%}, of {battles:,} each".format(**figures)
    if is_same:
        meaning = "They are the same team."
    elif score.is_clear:
        meaning = f"{'A' if score.difference > 0 else 'B'} is better."
    else:
        meaning = f"The battles were too few to tell; -n {4 * score.battles} halves the interval."
    return f"{rates}: {100 * score.difference:+.1f} points ({_interval(score)}). {meaning}"


def _interval(score: PairedScore) -> str:
    return "{:+.1f} to {:+.1f}".format(*(100 * end for end in score.interval))


def _table(scores: dict[str, PairedScore]) -> str:
    lines = ["A less B  95% interval    battles  against"]
    for name, score in list(scores.items())[:ROWS_SHOWN]:
        points = f"{100 * score.difference:+.1f}"
        lines.append(f"{points:>8}  {_interval(score):<16}{score.battles:>7}  {name}")
    caution = f"These moved most of {len(scores)}, so luck has a part in them."
    return "\n".join([*lines, *[caution] * (len(scores) > ROWS_SHOWN)])
