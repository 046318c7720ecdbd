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
Fresh = Annotated[
    bool, typer.Option("--fresh", help="Move the current run aside and start a new one.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Battles = Annotated[
    int, typer.Option("-n", "--battles", min=1, max=MAX_BATTLES, help="Number of battles.")
]
ModeOption = Annotated[
    Mode,
    typer.Option(
        help="How neural agents choose: their likeliest choice (greedy), a draw from the "
        "policy (sampled), or a draw among the likelier choices (mixed)."
    ),
]
AGENT_HELP = (
    "One of random, max_base_power, simple_heuristic, simple_heuristic_mega, fuzzy_heuristic, "
    "pretrained, people, latest, best, RUN/latest, RUN/best, hf:OWNER/NAME, module:attribute, or "
    "the path of a checkpoint or an export. Prefix a neural agent with search: to have it look "
    "ahead."
)
AgentName = Annotated[str, typer.Argument(help=f"An agent. {AGENT_HELP}")]
TeamA = Annotated[
    Path | None,
    typer.Option(
        help="Agent A's team, or a folder of teams. A specialist defaults to its own team."
    ),
]
TeamB = Annotated[
    Path | None,
    typer.Option(
        help="Agent B's team, or a folder of teams. A specialist defaults to its own team."
    ),
]
MINUTES = typer.Option(callback=positive, help="The time budget, in minutes.")
Side = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Your name in the replay, or p1 or p2. Default: the side that matches --my-team, "
        "or else p1 (in a folder, the player who is in most games).",
    ),
]
MyTeam = Annotated[
    Path | None,
    typer.Option(help="A file with your team's paste, so that your sets need not be guessed."),
]
TheirTeam = Annotated[
    Path | None,
    typer.Option(help="A file with a paste of the foe's team, or of any part that you know."),
]
JudgeName = Annotated[
    str | None,
    typer.Option(
        "--agent",
        help="The neural agent that judges the choices. Default: pretrained or, outside Reg "
        "M-B, latest if there is one.",
    ),
]
AgentTeam = Annotated[
    Path | None,
    typer.Option(
        "--team",
        help="The agent's team, or a folder to draw from. Default: a specialist's own team, or "
        "else the setting `my_team` or `teams`.",
    ),
]
Simulator = Annotated[
    str | None,
    typer.Option(
        "--agent",
        help=f"The agent that plays both sides. {AGENT_HELP} "
        "Default: pretrained or, outside Reg M-B, latest if there is one.",
    ),
]
Field = Annotated[
    Path | None,
    typer.Option(
        metavar="PATH",
        help="A file or folder of opposing teams. Default: teams generated from the usage "
        "statistics.",
    ),
]
BATTLES = Path("battles")
Logs = Annotated[Path, typer.Option(metavar="DIR", help="The folder for battle logs.")]
