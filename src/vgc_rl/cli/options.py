"""The options that commands share."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

MAX_BATTLES = 1_000_000
MAX_RUNS = 10_000


class Mode(StrEnum):
    GREEDY = "greedy"
    SAMPLED = "sampled"
    MIXED = "mixed"


def positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("it must be above 0.")
    return value


ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Settings to use in place of ./.ppoconfig."),
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one setting; may be repeated."),
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Move the present run aside and start anew.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Battles = Annotated[
    int, typer.Option("-n", "--battles", min=1, max=MAX_BATTLES, help="How many battles.")
]
ModeOption = Annotated[Mode, typer.Option(help="How neural agents choose.")]
AGENT_HELP = (
    "random, max_base_power, simple_heuristic, simple_heuristic_mega, fuzzy_heuristic, "
    "pretrained, latest, best, RUN/latest, RUN/best, hf:OWNER/NAME, module:attribute, or the path "
    "of a checkpoint or an export. Put search: before a neural one to have it look ahead."
)
AgentName = Annotated[str, typer.Argument(help=AGENT_HELP)]
TeamA = Annotated[
    Path | None, typer.Option(help="A's team, or a folder. Default: a specialist's own.")
]
TeamB = Annotated[
    Path | None, typer.Option(help="B's team, or a folder. Default: a specialist's own.")
]
MINUTES = typer.Option(callback=positive, help="The time budget.")
Side = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Your name in the replay, or p1 or p2. Default: p1."),
]
MyTeam = Annotated[
    Path | None, typer.Option(help="Your team's paste, in place of guesses at your sets.")
]
TheirTeam = Annotated[
    Path | None,
    typer.Option(help="What you know of the foe's sets, as a paste of any part of them."),
]
JudgeName = Annotated[
    str | None,
    typer.Option("--agent", help="The judge. Default: pretrained or, outside Reg M-B, any latest."),
]
AgentTeam = Annotated[
    Path | None,
    typer.Option(
        "--team",
        help="The agent's team, or a folder. Default: a specialist's own, else my_team or teams.",
    ),
]
Simulator = Annotated[
    str | None,
    typer.Option(
        "--agent",
        help=f"Who plays both sides: {AGENT_HELP} "
        "Default: pretrained or, outside Reg M-B, latest if there is one.",
    ),
]
Field = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="The opposing teams. Default: ones like people's."),
]
BATTLES = Path("battles")
Logs = Annotated[Path, typer.Option(metavar="DIR", help="Where each battle's log is kept.")]
