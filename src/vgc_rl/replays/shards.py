"""The replay shard: gzipped JSON lines, a header and then one battle a line."""

import gzip
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NotRequired, TypedDict, TypeVar

import orjson

from vgc_rl.agents.seat import LEAST_CHANCE, Seat, Step
from vgc_rl.errors import DamagedFileError
from vgc_rl.files import write_atomically
from vgc_rl.migrations import SHARD_VERSION, upgrade_shard_header
from vgc_rl.replays.human.games import Game
from vgc_rl.showdown.simulator import Request

KIND = "vgc-rl replays"
SUFFIX = ".jsonl.gz"
HUMAN = "human"
"""The teacher name of shards of human games, whose rows are `Game`s rather than `Replay`s."""

_DAMAGE = (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, AttributeError)

Row = TypeVar("Row")


class RecordedStep(TypedDict):
    lines: list[str]
    request: Request | None
    choice: str | None
    label: bool
    """Whether to learn from the choice: the teacher meant it, and it was played."""
    chances: NotRequired[dict[str, float]]
    """A neural teacher's probability for each choice."""
    value: NotRequired[float]
    """A neural teacher's value estimate, from -1 to 1."""


class Replay(TypedDict):
    players: list[str]
    teams: list[str]
    seed: int | None
    """The battle's PRNG seed. None if the battle was played on a server."""
    open_sheets: bool
    winner: int | None
    ended: bool
    views: list[list[RecordedStep] | None]
    """Each side's steps. Only the teacher's sides are kept."""


@dataclass(frozen=True)
class Provenance:
    """What made a shard."""

    format: str
    teacher: str
    teacher_version: int
    teams: str
    """The fingerprint of the teams."""
    open_team_sheets: float
    showdown: str
    agent: str = ""
    """The fingerprint of a neural teacher, and empty for any other."""


@dataclass(frozen=True)
class Shard:
    path: Path
    provenance: Provenance
    battles: int
    checksum: str
    """The CRC-32 of the battles, which identifies a shard whatever its file name."""


def recorded_steps(seat: Seat) -> list[RecordedStep]:
    return [_recorded(step) for step in seat.steps]


def _recorded(step: Step) -> RecordedStep:
    recorded: RecordedStep = {
        "lines": step.lines,
        "request": step.request,
        "choice": step.choice,
        "label": bool(step.action and step.action.intended and not step.refused),
    }
    if step.choices and step.action and (opinion := step.action.opinion):
        recorded["value"] = round(opinion.value, 4)
        recorded["chances"] = {
            step.choices.text(*pair): round(chance, 5)
            for pair, chance in opinion.chances.items()
            if chance >= LEAST_CHANCE
        }
    return recorded


def write_shard(path: Path, provenance: Provenance, replays: Sequence[Mapping[str, Any]]) -> None:
    body = b"".join(orjson.dumps(replay) + b"\n" for replay in replays)
    header = {
        "kind": KIND,
        "version": SHARD_VERSION,
        "provenance": asdict(provenance),
        "battles": len(replays),
        "checksum": f"{zlib.crc32(body):08x}",
    }
    write_atomically(path, gzip.compress(orjson.dumps(header) + b"\n" + body, 3, mtime=0))


def read_header(path: Path) -> Shard:
    try:
        with gzip.open(path) as file:
            header: dict[str, Any] = orjson.loads(file.readline(64 * 1024))
        if header.get("kind") != KIND:
            raise DamagedFileError(f"{path} is not a vgc-rl replay shard.")
        header = upgrade_shard_header(header, path)
        return Shard(
            path, Provenance(**header["provenance"]), header["battles"], header["checksum"]
        )
    except _DAMAGE as error:
        raise DamagedFileError(f"{path} is damaged ({error}).") from error


def read_replays(path: Path, contents: bytes | None = None) -> list[Replay]:
    return _read(path, contents, lambda row: row)


def read_games(path: Path, contents: bytes | None = None) -> list[Game]:
    return _read(path, contents, lambda row: Game(**row))


def _read(path: Path, contents: bytes | None, convert: Callable[[Any], Row]) -> list[Row]:
    try:
        text = gzip.decompress(path.read_bytes() if contents is None else contents)
        return [convert(orjson.loads(line)) for line in text.splitlines()[1:]]
    except _DAMAGE as error:
        raise DamagedFileError(f"{path} is damaged ({error}).") from error
