"""Finds team files, and has Showdown validate and pack what they hold."""

import functools
import logging
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from vgc_rl.config import BEST_OF_THREE, to_id, without_rules
from vgc_rl.errors import UserError
from vgc_rl.files import read_text
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.completion import PARTS, complete_team
from vgc_rl.teams.realistic import usage_for_teams
from vgc_rl.teams.text import parse_teams
from vgc_rl.teams.usage import Moveset, Usage
from vgc_rl.teams.usage_files import load_usage
from vgc_rl.teams.usage_tally import Member, members_of
from vgc_rl.teams.written import MAX_TEAMS, PokemonSet, TeamText

MAX_FILE_BYTES = 16 * 1024 * 1024
MAX_FILES = 50_000
MAX_PROBLEMS_SHOWN = 20
TEAM_SUFFIXES = ("", ".txt", ".json", ".team", ".paste", ".packed")

_BUNDLED = Path(__file__).parent / "bundled"

log = logging.getLogger(__name__)


class LoadedTeam(NamedTuple):
    source: str
    """The team's file, followed by its number and name if the file holds several teams."""
    name: str
    packed: str
    partial: TeamText | None = None
    """The team as written, if anything had to be filled in."""


def bundled_teams(format_id: str) -> Path:
    """Returns the folder of the format's bundled teams, which may not exist."""
    return _BUNDLED / to_id(format_id)


def load_teams(
    showdown: Showdown,
    format_id: str,
    path: Path,
    usage_path: Path | None = None,
    any_size: bool = False,
) -> list[LoadedTeam]:
    """Every team under `path`. One illegal team is an error, raised before any battle."""
    entries = _read(showdown, format_id, path)
    return _validated(showdown, format_id, entries, str(path), usage_path, any_size)


def teams_in(
    showdown: Showdown, format_id: str, text: str, source: str, usage_path: Path | None = None
) -> list[LoadedTeam]:
    """Like `load_teams`, for a file's text, which messages call `source`."""
    entries = ((source, team.name, team) for team in _parsed(showdown, format_id, text))
    return _validated(showdown, format_id, entries, source, usage_path)


def legal_among(
    showdown: Showdown, usage: Usage, packed: list[str], rng: random.Random
) -> list[str]:
    """Returns the legal teams among `packed`, with missing spreads sampled from `usage`."""
    return list(filter(None, completed(showdown, usage, packed, rng)))


def completed(
    showdown: Showdown, usage: Usage, packed: list[str], rng: random.Random | None = None
) -> list[str | None]:
    """Returns each team filled in, or None if it is illegal.

    Missing values are sampled if `rng` is given, and are otherwise the commonest.
    """
    texts = [TeamText(packed=team) for team in packed]
    verdicts = _verdicts(showdown, usage.dex.format, texts, lambda: usage, rng)
    return [verdict.get("packed") for verdict in verdicts]


def draw_fillings(
    showdown: Showdown, usage: Usage, partial: TeamText, count: int, rng: random.Random
) -> list[str]:
    """Up to `count` legal teams, with what `partial` leaves out drawn anew for each."""
    verdicts = _verdicts(showdown, usage.dex.format, [partial] * count, lambda: usage, rng)
    return [verdict["packed"] for verdict in verdicts if "packed" in verdict]


def typical_set(showdown: Showdown, usage: Usage, written: PokemonSet) -> str:
    """One Pokémon, packed, with the commonest of whatever `written` leaves out."""
    texts = [TeamText(sets=[written])]
    [verdict] = _verdicts(showdown, usage.dex.format, texts, lambda: usage, any_size=True)
    if "problems" in verdict and (bare := verdict.get("sets")):  # The statistics lack the species.
        abilities = usage.dex.species[to_id(bare[0]["species"])].abilities
        least = {"ability": abilities[0], "moves": written["moves"] or ["protect"]}
        texts = [TeamText(sets=[written | least])]
        [verdict] = _verdicts(showdown, usage.dex.format, texts, lambda: usage, any_size=True)
    if "problems" in verdict:
        raise UserError(" ".join(verdict["problems"]))
    return str(verdict["packed"])


def written_members(showdown: Showdown, usage: Usage, text: TeamText) -> list[Member]:
    """Returns the members with only the fields in `text`. They must be legal once filled in."""
    dex = usage.dex
    [filled] = _verdicts(showdown, dex.format, [text], lambda: usage, any_size=True)
    if "problems" in filled:
        raise UserError(" ".join(filled["problems"]))
    [bare] = showdown.call(
        "validateTeams", format=dex.format, anySize=True, teams=[text.packed or text.sets]
    )
    members = members_of(dex, filled["packed"])
    for place, written in enumerate(bare.get("sets", ())):
        species, whole, points = members[place]
        is_mega = dex.species[to_id(written["species"])].is_mega
        has_item = written["item"] or is_mega or place in text.itemless()
        moveset = Moveset(
            whole.item if has_item or (written["ability"] and written["moves"]) else None,
            whole.ability if written["ability"] else None,
            whole.nature if written["nature"] else None,
            whole.tera_type if written["teraType"] else None,
            whole.moves[: len(written["moves"])],
        )
        members[place] = Member(species, moveset, points if any(written["evs"].values()) else ())
    return members


def as_pastes(showdown: Showdown, packed: list[str]) -> list[str]:
    pastes: list[str] = showdown.call("exportTeams", teams=packed)
    return pastes


def _validated(
    showdown: Showdown,
    format_id: str,
    entries: Iterator[tuple[str, str, TeamText]],
    origin: str,
    usage_path: Path | None = None,
    any_size: bool = False,
) -> list[LoadedTeam]:
    written: list[tuple[str, str, TeamText]] = []
    for entry in entries:
        written.append(entry)
        if len(written) > MAX_TEAMS:
            raise UserError(f"{origin} holds more than the limit of {MAX_TEAMS:,} teams.")

    @functools.cache
    def usage() -> Usage:
        found = load_usage(load_dex(showdown, format_id), usage_path)
        return found if usage_path else usage_for_teams(showdown, found)

    verdicts = _verdicts(showdown, format_id, [text for *_, text in written], usage, None, any_size)
    teams, problems = [], []
    filled: set[str] = set()
    for (source, name, text), verdict in zip(written, verdicts, strict=True):
        if not text.problem and "packed" in verdict:
            teams.append(
                LoadedTeam(source, name, verdict["packed"], text if verdict["filled"] else None)
            )
            filled.update(verdict["filled"])
        elif text.is_only_names and not verdict["namesASpecies"]:
            log.warning("Skipped %s: it holds no team.", source)
        elif text.format.removesuffix(BEST_OF_THREE) not in ("", without_rules(format_id)):
            log.warning("Skipped %s: it is filed under %s.", source, text.format)
        elif text.in_backup and not text.problem and verdict["isUnfinished"]:
            log.warning("Skipped %s: it is unfinished. %s", source, " ".join(verdict["problems"]))
        else:
            problems.append(f"{source}: {text.problem or ' '.join(verdict['problems'])}")
    if problems:
        shown = problems[:MAX_PROBLEMS_SHOWN]
        if len(problems) > len(shown):
            shown.append(f"...and {len(problems) - len(shown)} more.")
        raise UserError("\n  ".join([f"Not legal in {format_id}:", *shown]))
    if not teams:
        raise UserError(f"{origin} holds no team for {format_id}.")
    if filled:
        *others, last = sorted(filled, key=PARTS.index)
        log.warning(
            "%s leaves out %s, so typical values are filled in. `vgc-rl teams check` shows them.",
            origin,
            " and ".join(filter(None, (", ".join(others), last))),
        )
    return teams


def _verdicts(
    showdown: Showdown,
    format_id: str,
    texts: list[TeamText],
    usage: Callable[[], Usage],
    rng: random.Random | None = None,
    any_size: bool = False,
) -> list[dict[str, Any]]:
    """Returns Showdown's verdict on each team, after filling it in from the usage statistics."""
    validate = functools.partial(showdown.call, "validateTeams", format=format_id, anySize=any_size)
    verdicts: list[dict[str, Any]] = validate(teams=[text.packed or text.sets for text in texts])
    if format_id.startswith("gen9") and "vgc" in format_id:
        completed = [
            (verdict, parts)
            for text, verdict in zip(texts, verdicts, strict=True)
            if "sets" in verdict and not (text.in_backup and verdict["isUnfinished"])
            if (parts := complete_team(usage(), verdict["sets"], text.itemless(), rng))
        ]
        again = validate(teams=[verdict["sets"] for verdict, _ in completed])
        for (verdict, parts), new in zip(completed, again, strict=True):
            verdict.clear()
            verdict |= new | {"filled": [*parts, *new.get("filled", ())]}
    return verdicts


def _parsed(showdown: Showdown, format_id: str, text: str) -> list[TeamText]:
    return parse_teams(
        text, lambda texts: showdown.call("speciesAmong", format=format_id, texts=texts)
    )


def _read(showdown: Showdown, format_id: str, path: Path) -> Iterator[tuple[str, str, TeamText]]:
    for file in _team_files(path) if path.is_dir() else [path]:
        try:
            texts = _parsed(showdown, format_id, read_text(file, MAX_FILE_BYTES))
        except UserError as error:
            if file == path or file.suffix:
                raise
            log.warning("Skipped: %s", error)  # A file with no suffix may not be a team file.
            continue
        if not texts and file != path:
            log.warning("Skipped %s: it holds no team.", file)
        for number, text in enumerate(texts, start=1):
            label = f"team {number} {text.name[:60]!r}" if text.name else f"team {number}"
            if len(texts) > 1:
                yield f"{file}, {label}", text.name or f"{file.stem} {number}", text
            else:
                yield str(file), text.name or file.stem, text


def _team_files(folder: Path) -> list[Path]:
    files = []
    for count, file in enumerate(folder.rglob("*")):
        if count >= MAX_FILES:
            raise UserError(f"{folder} holds more than the limit of {MAX_FILES:,} files.")
        hidden = any(part.startswith((".", "__")) for part in file.relative_to(folder).parts)
        if hidden or not file.is_file():
            continue
        if file.suffix.lower() in TEAM_SUFFIXES:
            files.append(file)
        else:
            log.warning("Skipped %s: in a folder, team files end in .txt, .json or .team.", file)
    return sorted(files, key=Path.as_posix)
