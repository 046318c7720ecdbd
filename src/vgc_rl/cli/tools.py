"""Utility commands that are not part of the training pipeline."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.checks import reproduce as reproduction
from vgc_rl.checks import verify as verification
from vgc_rl.cli.options import MAX_BATTLES, AgentName, Battles, ConfigFile, Json, Overrides
from vgc_rl.config import load_config
from vgc_rl.config.settings import describe_keys
from vgc_rl.plug_ins import require_extra
from vgc_rl.runtime.context import open_context
from vgc_rl.runtime.failures import load_failure
from vgc_rl.runtime.own_showdown import find_package
from vgc_rl.showdown import server

app = typer.Typer()


@app.command("config")
def show_config(
    explain: Annotated[bool, typer.Option("--explain", help="Say what each key means.")] = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Print the value of every setting."""
    text = load_config(config, overrides or ()).as_text()
    lines = {line.partition("=")[0]: line for line in text.splitlines()}
    for title, meanings in describe_keys().items():
        if explain:
            print(f"# ---- {title} ----\n")
        for key, meaning in meanings.items():
            print(f"# {meaning}\n{lines[key]}\n" if explain else lines[key])


@app.command()
def export(
    agent: AgentName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    upload: Annotated[
        str | None,
        typer.Option(
            metavar="OWNER/NAME", help="Also upload the export to this Hugging Face repository."
        ),
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="If --upload creates the repository, make it public.")
    ] = False,
    battles: Annotated[
        int,
        typer.Option(
            "-n",
            "--battles",
            min=0,
            max=MAX_BATTLES,
            help="Battles to measure the model card's win rate; 0 skips the measurement.",
        ),
    ] = 200,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Write an agent as safetensors, with its settings and a model card."""
    settings = load_config(config, overrides or ())
    from vgc_rl.runtime import hub
    from vgc_rl.sharing.export import export as write_export

    if upload:
        hub.require_login(upload)
    with open_context(settings) as context:
        files = write_export(context, agent, out, upload, battles)
    print(out)
    if upload:
        hub.upload(upload, files, public)
        print(f"hf:{upload}")


@app.command()
def serve_env(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8001,
    opponent: Annotated[
        str, typer.Option(metavar="AGENT", help="The agent that clients play against.")
    ] = "random",
    sessions: Annotated[int, typer.Option(min=1, help="The most clients at once.")] = 4,
    rules: Annotated[
        list[str] | None,
        typer.Option(
            "--rule",
            metavar="KEY=VALUE",
            help="Set a reward or an early-end rule, such as damage=0.1; may be repeated.",
        ),
    ] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Serve the text environment through OpenEnv, on loopback."""
    settings = load_config(config, overrides or ())
    require_extra("openenv", "`serve-env`")
    from vgc_rl.envs import openenv_server

    openenv_server.serve(settings, opponent, rules or (), port, sessions)


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Start the stock Showdown server, on loopback. Training does not need it."""
    if server.serve(port, find_package(load_config(config, overrides or ()))):
        raise typer.Exit(2)  # The launcher has already printed the error.


@app.command()
def bench(
    repeats: Annotated[int, typer.Option(min=1, help="How many times to measure each figure.")] = 3,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Measure our speed against stock Showdown and poke-env. It takes about 7 minutes."""
    settings = load_config(config, overrides or ())
    from vgc_rl.bench import benchmark, summary

    figures = summary.summarise(benchmark.measure(settings, repeats))
    print(json.dumps(figures) if as_json else summary.as_text(figures))


@app.command()
def reproduce(
    file: Annotated[Path, typer.Argument(help="A file from the run's failed_battles folder.")],
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Play a failed battle again from its file, to show the fault."""
    settings, failure = load_config(config, overrides or ()), load_failure(file)
    print(f"The saved error:\n{failure.error.rstrip()}\n", flush=True)
    print(f"The fault did not come back in {reproduction.reproduce(failure, settings)} steps.")


@app.command()
def verify(
    teams: Annotated[
        list[Path] | None, typer.Argument(help="Team files or folders. Default: generated teams.")
    ] = None,
    battles: Battles = 1000,
    probe_every: Annotated[
        int, typer.Option(min=1, help="Try every possible choice in one battle out of this many.")
    ] = 20,
    compare_every: Annotated[
        int,
        typer.Option(
            min=0, help="Replay one battle out of this many in stock Showdown; 0 for none."
        ),
    ] = 4,
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Check the tracker, the legal choices and our copy of the rules against the simulator."""
    settings = load_config(config, overrides or ())
    with open_context(settings) as context:
        findings = verification.verify(context, teams or (), battles, probe_every, compare_every)
        for outcome in findings.failures:
            path = context.dispatcher.failures.path_for(outcome)
            print(f"{path}: {outcome.error}", file=sys.stderr)
    summary = verification.summarise(findings)
    print(json.dumps(summary) if as_json else verification.as_text(summary))
    if findings.failures:
        raise typer.Exit(1)
