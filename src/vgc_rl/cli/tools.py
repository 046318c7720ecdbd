"""The commands that stand beside the pipeline."""

from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli.options import ConfigFile, Overrides
from vgc_rl.config import describe_keys
from vgc_rl.config_file import load_config

app = typer.Typer()


@app.command("config")
def show_config(
    explain: Annotated[bool, typer.Option("--explain", help="Say what each key means.")] = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Print every resolved setting as key=value."""
    meanings = describe_keys()
    for line in load_config(config, overrides or ()).as_text().splitlines():
        print(f"# {meanings[line.partition('=')[0]]}\n{line}\n" if explain else line)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Start the stock Showdown server, on loopback. Training does not need it."""
    load_config(config, overrides or ())
    from vgc_rl.showdown import server

    if server.serve(port):
        raise typer.Exit(2)  # The launcher has said why.


@app.command()
def reproduce(file: Path) -> None:
    """Play a failed battle again from its file, to show the fault."""
    from vgc_rl.stages import reproduce as stage

    print(f"The fault did not come back in {stage.reproduce(file)} steps.")
