"""How `--help` lists the commands: grouped by job, and each with an example."""

from typing import Any

import typer
from typer.core import TyperGroup

EXAMPLES = {
    "Train": {
        "run": "--minutes 20",
        "replay-gen": "-n 1000",
        "seed-pool": "--set clone_epochs=2",
        "train": "--from pretrained --set my_team=team.txt --name mine --minutes 15",
        "repeat": "old.ppoconfig new.ppoconfig --runs 5 --minutes 10",
        "sweep": "lr=1e-4..2e-3:log --trials 20 --minutes 5",
        "replays": "import my-replays/",
    },
    "Evaluate": {
        "eval": "latest pretrained -n 1000",
        "rate": "latest best pretrained -n 400",
        "value-error": "pretrained -n 1000",
        "report": "--out report.html",
    },
    "Play": {
        "duel": "search:pretrained --my-team mine.txt",
        "watch": "pretrained fuzzy_heuristic",
        "serve": "--port 8000",
        "play": "search:pretrained --server 127.0.0.1:8000 --username MyBot --accept",
    },
    "Coach": {
        "review": "game.html --side MyName --my-team mine.txt",
        "analyse": 'position.txt --my-team mine.txt --choice "Protect; Earthquake"',
        "advise": "mine.txt theirs.txt",
        "calibrate": "latest games/ --out my-judge",
    },
    "Teams": {
        "compare": "before.txt after.txt",
        "teams": "check mine.txt",
    },
    "Tools": {
        "config": "--explain",
        "export": "best --out my-agent",
        "serve-env": "--port 8001 --opponent simple_heuristic",
        "bench": "--repeats 1",
        "verify": "-n 200",
        "reproduce": "runs/ppo_training/failed_battles/BATTLE.json",
    },
}
SUBCOMMANDS = {
    "replays": {
        "fetch": "gen9championsvgc2026regmbbo3 -n 2000 --min-rating 1200",
        "import": "downloads/",
        "score": "pretrained downloads/",
        "teams": "downloads/",
        "usage": "downloads/ --teams my-teams/",
    },
    "teams": {
        "check": "mine.txt",
        "spread": 'incineroar.txt "outspeed Kingambit"',
        "improve": "mine.txt --minutes 10 --out better.txt",
        "generate": "-n 100 --realistic",
        "pack": "my-teams/",
    },
}


class CommandsByJob(TyperGroup):
    """Lists commands in sections. Click's default is one block, with truncated descriptions."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._sections = {"Commands": SUBCOMMANDS[self.name]} if self.name else EXAMPLES
        prefix = f"vgc-rl {self.name or ''}".strip()
        examples = {name: text for jobs in self._sections.values() for name, text in jobs.items()}
        for name, command in self.commands.items():
            # The backspace tells Click to leave the paragraph's lines as they are.
            command.epilog = f"\b\nExample:\n  {prefix} {name} {examples[name]}"

    def format_commands(self, ctx: typer.Context, formatter: Any) -> None:  # type: ignore[override]
        for job, names in self._sections.items():
            with formatter.section(job):
                formatter.write_dl([(name, self.commands[name].help) for name in names])
