"""Exports an agent: its weights, its settings and a model card."""

import logging
import shlex
from pathlib import Path

from vgc_rl.agents.roster import YARDSTICK, NeuralSpec
from vgc_rl.config import Config
from vgc_rl.config.file import VERSION_LINE
from vgc_rl.config.settings import MACHINE_KEYS, OUTPUT_KEYS, PATH_KEYS
from vgc_rl.errors import UserError
from vgc_rl.evaluation.matches import Pairing, play_pairing
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.policy.export import DESCRIPTION, export_files, read_export
from vgc_rl.reporting.pages import render
from vgc_rl.runtime import hub
from vgc_rl.runtime.agent_names import find_stored, is_neural
from vgc_rl.runtime.archive import write_keeping
from vgc_rl.runtime.checkpoints import require_format
from vgc_rl.runtime.context import RunContext
from vgc_rl.runtime.dispatch import Dispatcher
from vgc_rl.teams.library import TeamLibrary, default_teams_name
from vgc_rl.training.run_state import progress_of

CARD = "README.md"
CARD_BATTLES_PER_EVAL_BATTLE = 2

log = logging.getLogger(__name__)


def export(
    context: RunContext, agent: str, folder: Path, repo: str | None, battles: int
) -> dict[str, bytes]:
    """Writes the export into `folder`, and returns its files. The model card refers to `repo`."""
    if not is_neural(agent):
        raise UserError(f"{agent} has no weights to export. Name a neural agent.")
    require_room_for_export(folder)
    stored = find_stored(context.config, agent)
    require_format(stored, context.config)
    settings = portable(stored.config)
    teams = tuple(context.teams.for_agent(None, stored.teams) or ())
    checkpoint = Checkpoint.of(
        stored.network(context.dex),
        config=settings,
        showdown=stored.showdown,
        teams=teams,
        calibrations=stored.calibrations,
    )
    flags = {"format": checkpoint.format, **checkpoint.architecture.code}
    card = render(
        "model_card.md",
        name=f"hf:{repo}" if repo else "THIS_FOLDER",
        flags=" ".join(f"--set {key}={shlex.quote(value)}" for key, value in flags.items()),
        format=checkpoint.format,
        showdown=checkpoint.showdown,
        parameters=f"{sum(weight.numel() for weight in checkpoint.weights.values()):,}",
        strength=_strength(context.config, context.dispatcher, context.teams, checkpoint, battles),
        progress=stored.training and progress_of(stored),
        teams=[", ".join(context.teams.members(team)) for team in teams],
    )
    files = export_files(checkpoint) | {
        "settings.ppoconfig": settings.encode(),
        CARD: card.encode(),
    }
    write_keeping(folder, files)
    if teams:
        log.info("The export includes the specialist's team, with its moves, items and spreads.")
    return files


def require_room_for_export(folder: Path) -> None:
    if (folder / DESCRIPTION).exists():
        read_export(folder, str(folder))  # Only an earlier export is replaced.
    elif (folder / CARD).exists():
        raise UserError(f"{folder / CARD} would be overwritten. Give --out a folder of its own.")


def publish_latest(context: RunContext) -> None:
    """Exports `latest` and uploads it to `hub_repo`, if that is set."""
    config, repo = context.config, context.config.hub_repo
    if not repo:
        return
    battles = CARD_BATTLES_PER_EVAL_BATTLE * config.eval_battles
    hub.upload(repo, export(context, "latest", config.run_dir / "export", repo, battles))
    log.info("Uploaded the agent, as hf:%s.", repo)


def portable(settings: str) -> str:
    """Returns `settings` without paths, addresses and other private or machine-specific keys."""
    private = {*MACHINE_KEYS, *OUTPUT_KEYS, *PATH_KEYS, "opponent"}
    lines = [line for line in settings.splitlines() if line.partition("=")[0] not in private]
    return "\n".join([VERSION_LINE, *lines, ""])


def _strength(
    config: Config,
    dispatcher: Dispatcher,
    library: TeamLibrary,
    checkpoint: Checkpoint,
    battles: int,
) -> str:
    if not battles:
        return "Not measured."
    teams = library.validation
    agent = NeuralSpec(checkpoint.to_bytes(), greedy=True, teams=checkpoint.teams)
    pairing = Pairing.of(agent, YARDSTICK, library, others=teams)
    score = play_pairing(config, dispatcher, pairing, battles, "Measuring")
    if teams == library.training:
        whose = "of the exporter's training teams"
    else:
        whose = "of the exporter's validation teams"
    if not (config.teams or config.validation_teams):
        whose = f"of {default_teams_name(config.base_format)}"
    held = ", holding its own team" if checkpoint.teams else ""
    return (
        f"{score.describe('It', f'`{YARDSTICK}`')}. It played greedily{held}, on {len(teams)} "
        f"{whose}, with open sheets in {config.open_team_sheets:.0%} of battles."
    )
