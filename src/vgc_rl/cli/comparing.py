"""The command that compares versions of a team."""

import itertools
import json
import string
from pathlib import Path
from typing import Annotated, Any

import typer

from vgc_rl.cli.options import (
    MAX_BATTLES,
    ConfigFile,
    Field,
    Json,
    Mode,
    ModeOption,
    Overrides,
    Simulator,
)
from vgc_rl.cli.team_text import in_its_hands, points, span
from vgc_rl.config import load_config
from vgc_rl.errors import UserError
from vgc_rl.runtime.agent_names import find_player, ready_agent
from vgc_rl.runtime.context import open_context
from vgc_rl.teambuilding.comparison import NEGLIGIBLE, Comparison, PairedScore
from vgc_rl.teambuilding.trials import Trials
from vgc_rl.teams.library import TeamLibrary

FIELD_TEAMS = 200
ROWS_SHOWN = 5
BATTLES_TO_TELL_A_TEAM = 30
LETTERS = string.ascii_uppercase

app = typer.Typer()


@app.command()
def compare(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="TEAM...", help="Two or more teams, as files or in a folder."),
    ],
    field: Field = None,
    battles: Annotated[
        int | None,
        typer.Option(
            "-n",
            "--battles",
            min=1,
            max=MAX_BATTLES,
            help="Battles for each team. Default: play until the teams clearly differ or are too "
            "close to matter.",
        ),
    ] = None,
    agent: Simulator = None,
    mode: ModeOption = Mode.MIXED,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Find which version of a team wins most, and against what."""
    settings = load_config(config, overrides or ())
    agent = agent or ready_agent(settings)
    with open_context(settings) as context:
        teams = context.teams
        names, versions = zip(*(each for path in paths for each in teams.named(path)), strict=True)
        if not 2 <= len(versions) <= len(LETTERS):
            raise UserError(f"Give from 2 to {len(LETTERS)} teams to compare, not {len(versions)}.")
        count = min(FIELD_TEAMS, battles or FIELD_TEAMS)
        foes = teams.load(field) if field else teams.like_peoples(count)
        spec = find_player(settings, context.dex, agent, mode)
        trials = Trials(settings, context.dispatcher, spec, foes, "comparison")
        comparison = Comparison(context.dex, trials, versions)
        if battles:
            comparison.play_exactly(battles)
        else:
            comparison.play_until_decided()
    if as_json:
        print(json.dumps(_as_json(comparison, teams, names)))
        return
    print(f"{agent} played both sides, against {len(foes)} team{'s' * (len(foes) > 1)}.\n")
    print(_ranking(comparison, names))
    first, second, *_ = comparison.ranking()
    if (score := comparison.score(first, second)).only_a or score.only_b:
        is_by_team = score.battles >= BATTLES_TO_TELL_A_TEAM * len(foes)
        groups = (lambda foe: [teams.name(foe)]) if is_by_team else teams.members
        title = f"{LETTERS[first]} less {LETTERS[second]}"
        print(f"\n{_table(title, comparison.scores_by(first, second, groups))}")
    rare = [move for use in comparison.move_use for move in use.rare()]
    print(f"\n{in_its_hands(agent, rare)}")


def _as_json(comparison: Comparison, teams: TeamLibrary, names: tuple[str, ...]) -> dict[str, Any]:
    """Returns the `--json` output. Its top-level figures compare the first two teams given."""
    by_team = comparison.scores_by(0, 1, lambda foe: [teams.name(foe)])
    by_pokemon = comparison.scores_by(0, 1, teams.members)
    rows = zip(names, comparison.wins, comparison.move_use, strict=True)
    pairs = itertools.combinations(range(len(names)), 2)
    return comparison.score(0, 1).as_json() | {
        "errors": comparison.errors,
        "matchups": [{"team": name, **score.as_json()} for name, score in by_team.items()],
        "pokemon": [{"name": name, **score.as_json()} for name, score in by_pokemon.items()],
        "teams": [
            {"team": name, "battles": len(wins), "win_rate": sum(wins) / len(wins)}
            | {"rare_moves": [move._asdict() for move in use.rare()]}
            for name, wins, use in rows
        ],
        "ranking": comparison.ranking(),
        "pairs": [{"a": a, "b": b, **comparison.score(a, b).as_json()} for a, b in pairs],
    }


def _ranking(comparison: Comparison, names: tuple[str, ...]) -> str:
    order, lines = comparison.ranking(), ["    wins  battles  team"]
    for place in order:
        wins = comparison.wins[place]
        lines.append(
            f"{LETTERS[place]}  {sum(wins) / len(wins):>5.1%}  {len(wins):>7,}  {names[place]}"
        )
    pairs = dict.fromkeys([*itertools.product(order[:1], order[1:]), *itertools.pairwise(order)])
    verdicts = (_verdict(comparison, *pair) for pair in pairs)
    return "\n".join([*lines, "", *verdicts])


def _verdict(comparison: Comparison, first: int, second: int) -> str:
    score, a, b = comparison.score(first, second), LETTERS[first], LETTERS[second]
    figures = f"{points(score.difference)} points, with a 95% interval of {span(score.interval)}"
    if comparison.teams[first] == comparison.teams[second]:
        return f"{a} and {b} are the same team."
    if score.is_clear:
        return f"{a} is {'better' if score.difference > 0 else 'worse'} than {b}: {figures}."
    if score.is_negligible:
        return (
            f"{a} and {b} are within {100 * NEGLIGIBLE:.0f} points, too close to matter: {figures}."
        )
    return f"The battles were too few to tell {a} from {b}: {figures}. Leave out -n to decide it."


def _table(title: str, scores: dict[str, PairedScore]) -> str:
    lines = [f"{title}  95% interval    battles  against"]
    for name, score in list(scores.items())[:ROWS_SHOWN]:
        lines.append(
            f"{points(score.difference):>8}  {span(score.interval):<16}{score.battles:>7}  {name}"
        )
    caution = f"These are the clearest differences of {len(scores)}, so they are partly luck."
    return "\n".join([*lines, *[caution] * (len(scores) > ROWS_SHOWN)])
