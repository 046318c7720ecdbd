"""The `vgc-rl` command. torch and poke-env load only in the commands that need them."""

import logging
import sys
from collections.abc import Sequence

import typer

from vgc_rl.cli import (
    advising,
    analysing,
    comparing,
    duelling,
    experiments,
    judging,
    playing,
    replays,
    reviewing,
    stages,
    teams,
    tools,
    viewing,
)
from vgc_rl.cli.help_text import CommandsByJob
from vgc_rl.config.cores import collect_garbage_seldom, let_idle_threads_sleep
from vgc_rl.errors import RunError, UserError
from vgc_rl.reporting.console import LOGGER, show_messages
from vgc_rl.reporting.plain_text import plain, plain_output
from vgc_rl.runtime.interrupts import stop_on_signals

INTERRUPTED = 130

app = typer.Typer(
    cls=CommandsByJob,
    help="Train Pokémon VGC agents on Pokémon Showdown. Start with `vgc-rl run`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(stages.app)
app.add_typer(judging.app)
app.add_typer(playing.app)
app.add_typer(duelling.app)
app.add_typer(advising.app)
app.add_typer(comparing.app)
app.add_typer(reviewing.app)
app.add_typer(analysing.app)
app.add_typer(viewing.app)
app.add_typer(experiments.app)
app.add_typer(tools.app)
app.add_typer(replays.app, name="replays", cls=CommandsByJob)
app.add_typer(teams.app, name="teams", cls=CommandsByJob)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, given as its arguments; by default those of this process."""
    let_idle_threads_sleep()
    collect_garbage_seldom()
    stop_on_signals()
    show_messages()
    LOGGER.setLevel(logging.INFO)
    try:
        with plain_output():
            app(arguments, prog_name="vgc-rl")
    except (UserError, RunError, OSError) as error:
        print(plain(f"Error: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
