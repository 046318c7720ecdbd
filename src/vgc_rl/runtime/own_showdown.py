"""Opens the configured Showdown. For a user's own, checks that our patches change no battle."""

import logging

import platformdirs

from vgc_rl.agents.random_agent import RandomAgent
from vgc_rl.config import Config
from vgc_rl.files import write_atomically
from vgc_rl.rollout.arena import Arena, Match
from vgc_rl.showdown.dex import load_vgc_dex
from vgc_rl.showdown.package import PINNED, Package, digest
from vgc_rl.showdown.process import SCRIPTS, Showdown, ShowdownCrashError
from vgc_rl.showdown.simulator import BattleSpec
from vgc_rl.teams.generation import generate_teams

BATTLES = 120
TURNS = 20

log = logging.getLogger(__name__)


def find_package(config: Config) -> Package:
    """Returns the configured package without checking the patches, so use it only unpatched."""
    return Package.at(config.showdown_path) if config.showdown_path else PINNED


def open_showdown(config: Config) -> Showdown:
    package = find_package(config)
    if package != PINNED and (fault := _remembered_fault(package, config.base_format)):
        log.warning(
            "Showdown %s plays without our speed patches, about four times slower: with them, %s",
            package.version,
            fault,
        )
        package = package._replace(is_patched=False)
    return Showdown(package=package)


def _remembered_fault(package: Package, format_id: str) -> str:
    ours = digest(sorted(SCRIPTS.rglob("*.js")))
    game = "champions" if "champions" in format_id else "gen9"  # Each has battle code of its own.
    name = f"{package.version}-{game}-{ours}.txt"
    note = platformdirs.user_cache_path("vgc-rl") / "patch-checks" / name
    if not note.exists():
        write_atomically(note, fault_of_patches(package, format_id).encode())
    return note.read_text("utf-8")


def fault_of_patches(package: Package, format_id: str) -> str:
    """Describes how the patches change random battles, or returns "" if they change nothing."""
    with Showdown(True, package) as stock, Showdown(False, package) as patched:
        load_vgc_dex(stock, format_id)
        log.info("Checking our speed patches against Showdown %s (once)...", package.version)
        teams = generate_teams(stock, format_id, BATTLES + 1, seed=0)
        specs = (BattleSpec(format_id, (teams[i], teams[i + 1]), i, True) for i in range(BATTLES))
        matches = [Match(spec, ("random", "random")) for spec in specs]
        expected = _logs(stock, matches)
        try:
            found = _logs(patched, matches)
        except ShowdownCrashError as error:
            return f"it fails. {' '.join(str(error).split())[:300]}"
    differing = sum(found[number] != expected[number] for number in expected)
    return f"{differing} of {BATTLES} battles play differently." if differing else ""


def _logs(showdown: Showdown, matches: list[Match]) -> dict[int, object]:
    dex = load_vgc_dex(showdown, matches[0].spec.format)
    games = Arena(showdown, dex, {"random": RandomAgent()}, len(matches), TURNS).play(matches)
    return {
        game.number: [(step.lines, step.request) for seat in game.seats for step in seat.steps]
        for game in games
    }
