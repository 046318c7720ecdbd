"""The commands that train many runs: `repeat` and `sweep`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli.options import MAX_BATTLES, MAX_RUNS, ConfigFile, Json, Overrides, positive
from vgc_rl.config import load_config
from vgc_rl.errors import UserError
from vgc_rl.plug_ins import require_extra

app = typer.Typer()

Out = Annotated[Path, typer.Option(metavar="DIR", help="The experiment's folder.")]
Minutes = Annotated[
    float | None,
    typer.Option(
        callback=positive,
        help="Minutes of PPO for each run. Required unless num_episodes or max_decisions is set.",
    ),
]
Start = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="AGENT",
        help="Start each run from this agent, and skip recording and cloning.",
    ),
]
Against = Annotated[
    str, typer.Option(metavar="AGENT", help="The opponent that each run is evaluated against.")
]
LastBattles = Annotated[
    int,
    typer.Option(
        "-n", "--battles", min=2, max=MAX_BATTLES, help="Battles in each run's final evaluation."
    ),
]


@app.command()
def repeat(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[CONFIG [CONFIG]]",
            help="One config file, or two to compare. Default: .ppoconfig.",
        ),
    ] = None,
    runs: Annotated[
        int, typer.Option(min=2, max=MAX_RUNS, help="Runs of each config, each with its own seed.")
    ] = 5,
    minutes: Minutes = None,
    start: Start = None,
    against: Against = "fuzzy_heuristic",
    battles: LastBattles = 500,
    out: Out = Path("runs/repeat"),
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Train one config with several seeds, or compare two configs."""
    paths = [*([config] if config else []), *(files or [])]
    if len(paths) > 2:
        raise UserError("Give one config, or two to compare.")
    configs = [(str(path), load_config(path, overrides or ())) for path in paths]
    configs = configs or [(".ppoconfig", load_config(None, overrides or ()))]
    from vgc_rl.experiments import repeat as experiment
    from vgc_rl.experiments.trial import Terms, write_record

    terms, plot = Terms(minutes, start, against, battles), out / "curves.png"
    arms = experiment.repeat(out, configs, runs, terms)
    summary, is_plotted = (
        experiment.summarise(arms, terms),
        experiment.write_plot(plot, arms, terms),
    )
    write_record(out / "summary.json", summary)
    if as_json:
        print(json.dumps(summary | {"plot": str(plot) if is_plotted else None}))
        return
    print("\n".join(experiment.as_text(summary, battles)))
    no_plot = f"There is no plot, since the runs did not meet {against} during training."
    print(f"\nPlot: {plot}" if is_plotted else f"\n{no_plot}")


@app.command()
def sweep(
    space: Annotated[
        list[str],
        typer.Argument(
            metavar="KEY=VALUES...",
            help="The settings to search. VALUES is a range (LOW..HIGH), a logarithmic range "
            "(LOW..HIGH:log) or a list (ONE,OTHER).",
        ),
    ],
    trials: Annotated[
        int, typer.Option(min=1, max=MAX_RUNS, help="Total number of training runs.")
    ] = 20,
    minutes: Minutes = None,
    start: Start = None,
    against: Against = "fuzzy_heuristic",
    battles: LastBattles = 500,
    out: Out = Path("runs/sweep"),
    as_json: Json = False,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Search for the best values of some settings, with Optuna."""
    require_extra("optuna", "`sweep`")
    from vgc_rl.experiments import sweep as experiment
    from vgc_rl.experiments.trial import Terms

    terms, winner = Terms(minutes, start, against, battles), out / experiment.WINNER
    finished = experiment.sweep(
        out, lambda more: load_config(config, [*(overrides or ()), *more]), space, trials, terms
    )
    if as_json:
        rows = [{"trial": t.number, "win_rate": t.value, "settings": t.params} for t in finished]
        print(json.dumps({"against": against, "trials": rows, "winner": str(winner)}))
        return
    print("\n".join(experiment.as_text(finished, terms)))
    print(f"\nWinner: {winner}. Its score was picked as the highest, so check it with `repeat`.")
