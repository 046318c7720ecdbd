"""`vgc-rl teams`."""

from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli import improving, spreading
from vgc_rl.cli.options import ConfigFile, Overrides
from vgc_rl.config import Config, load_config, without_rules
from vgc_rl.errors import UserError
from vgc_rl.runtime.own_showdown import find_package
from vgc_rl.showdown.dex import load_dex, require_vgc_format
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.files import LoadedTeam, as_pastes, load_teams
from vgc_rl.teams.generation import generate_teams
from vgc_rl.teams.realistic import realistic_teams, usage_for_teams
from vgc_rl.teams.usage_files import load_usage
from vgc_rl.teams.written import MAX_TEAMS

app = typer.Typer(help="Check, improve and generate teams, and find spreads.", no_args_is_help=True)
app.add_typer(improving.app)
app.add_typer(spreading.app)

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Team files or folders.")]


@app.command()
def check(paths: Paths, config: ConfigFile = None, overrides: Overrides = None) -> None:
    """Have Showdown validate teams, and show each as it was understood."""
    settings = load_config(config, overrides or ())
    with Showdown(stock=True, package=find_package(settings)) as showdown:
        teams = _load(showdown, settings, paths)
        for team, paste in zip(
            teams, as_pastes(showdown, [each.packed for each in teams]), strict=True
        ):
            heading = f"[{without_rules(settings.base_format)}] {team.name}"
            print(f"=== {heading} ===\n\n{paste}", end="")
    count = len(teams)
    print(f"{count} {'team is' if count == 1 else 'teams are'} legal in {settings.base_format}.")


@app.command()
def pack(paths: Paths, config: ConfigFile = None, overrides: Overrides = None) -> None:
    """Validate teams, and print each on one line in Showdown's packed format."""
    settings = load_config(config, overrides or ())
    with Showdown(stock=True, package=find_package(settings)) as showdown:
        for team in _load(showdown, settings, paths):
            print(team.packed)


@app.command()
def generate(
    count: Annotated[
        int, typer.Option("-n", "--count", min=1, max=MAX_TEAMS, help="Number of teams.")
    ] = 10,
    realistic: Annotated[
        bool, typer.Option("--realistic", help="Draw the teams from the usage statistics.")
    ] = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Print legal teams in packed format: random ones for testing, or realistic ones."""
    settings = load_config(config, overrides or ())
    with Showdown(stock=True, package=find_package(settings)) as showdown:
        require_vgc_format(showdown, settings.format)
        if realistic:
            usage = load_usage(load_dex(showdown, settings.base_format), settings.usage)
            teams = realistic_teams(
                showdown, usage_for_teams(showdown, usage), count, settings.seed
            )
        else:
            teams = generate_teams(showdown, settings.base_format, count, settings.seed)
    print("\n".join(teams))


def _load(showdown: Showdown, config: Config, paths: list[Path]) -> list[LoadedTeam]:
    require_vgc_format(showdown, config.format)
    teams, problems = [], []
    for path in paths:
        try:
            teams += load_teams(showdown, config.base_format, path, config.usage)
        except UserError as error:
            problems.append(str(error))
    if problems:
        raise UserError("\n".join(problems))
    return teams
