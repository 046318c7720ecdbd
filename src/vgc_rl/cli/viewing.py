"""The commands that write pages."""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from vgc_rl.cli.options import AGENT_HELP, ConfigFile, Mode, ModeOption, Overrides, TeamA, TeamB
from vgc_rl.config_file import load_config
from vgc_rl.errors import RunError, UserError
from vgc_rl.files import write_atomically

app = typer.Typer()


@app.command()
def watch(
    a: Annotated[str, typer.Argument(help=f"A replay shard, or an agent: {AGENT_HELP}")] = "latest",
    b: Annotated[str | None, typer.Argument(help="Its opponent. Default: fuzzy_heuristic.")] = None,
    battle: Annotated[
        int | None, typer.Option(min=1, help="The number of a shard's battle, or of a fresh one.")
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(metavar="AGENT", help="Whose thoughts to show. Default: A's, else latest's."),
    ] = None,
    team_a: TeamA = None,
    team_b: TeamB = None,
    mode: ModeOption = Mode.GREEDY,
    out: Annotated[
        Path | None, typer.Option(help="Default: a new file in run_dir/watched.")
    ] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Write a replay page of a fresh or a recorded battle, with the agent's thoughts."""
    settings = load_config(config, overrides or ())
    from vgc_rl.agents.roster import HEURISTICS
    from vgc_rl.rollout.jobs import Outcome
    from vgc_rl.stages.commentary import Commentator, recorded_battle
    from vgc_rl.stages.evaluation import A, B, pairing_of, play_pairings
    from vgc_rl.stages.setting import open_setting

    replay, names, same_format = None, {A: a, B: b or "fuzzy_heuristic"}, True
    if a.endswith(".gz"):
        if b or team_a or team_b:
            raise UserError("A recorded battle has its own opponent and teams.")
        format_id, replay = recorded_battle(Path(a), battle or 1)
        same_format = format_id == settings.base_format
        if not same_format:
            settings = settings.model_copy(update={"format": format_id})
    if judge in HEURISTICS:
        raise UserError(f"{judge} has no chances to show. Name a neural agent.")
    if not judge and not replay and a not in HEURISTICS:
        judge = a
    elif not judge and same_format and settings.checkpoint_path.exists():
        judge = "latest"
    with open_setting(settings.model_copy(update={"num_envs": 1})) as setting:
        commentator = Commentator(setting, judge)
        if replay:
            label = f"{Path(a).parent.name}-{Path(a).name.partition('.')[0]}-{battle or 1}"
        else:
            number, played = battle or 1 + secrets.randbelow(10**6), list[Outcome]()
            pairing = pairing_of(setting, a, names[B], mode is Mode.GREEDY, team_a, team_b)
            play_pairings(setting, [pairing], 1, purpose=("watch", number), on_replay=played.append)
            replay, label = next((o.replay for o in played), None), f"battle-{number}"
        if not replay:
            raise RunError("The battle failed.")
        path = out or settings.run_dir / "watched" / f"{label}.html"
        commentator.write_page(path, replay, names)
    print(path)


@app.command()
def report(
    name: Annotated[
        str | None, typer.Option(metavar="RUN", help="A named run, in place of the main one.")
    ] = None,
    battles: Annotated[
        int, typer.Option("-n", "--battles", min=2, help="For each team, and each pairing.")
    ] = 60,
    out: Annotated[Path | None, typer.Option(help="Default: report.html, in run_dir.")] = None,
    config: ConfigFile = None,
    overrides: Overrides = None,
) -> None:
    """Write one page on a run: its curves, pool, teams, habits, speed and health."""
    settings = load_config(config, overrides or ())
    from vgc_rl.reporting.report_page import report_page
    from vgc_rl.stages import report as stage
    from vgc_rl.stages.setting import open_setting
    from vgc_rl.stages.workspace import named_run

    settings = named_run(settings, name) if name else settings
    with open_setting(settings) as setting:
        facts = stage.gather(setting, battles)
    path = out or settings.run_dir / "report.html"
    write_atomically(path, report_page(facts).encode())
    print(path)
