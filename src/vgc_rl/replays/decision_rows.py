"""Every decision of some battles, as the rows of a data set."""

import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from vgc_rl.agents.roster import Link
from vgc_rl.battle.choices import MAX_OPTIONS
from vgc_rl.encoder.observations import Arrays
from vgc_rl.errors import DamagedFileError
from vgc_rl.policy.architecture import Architecture
from vgc_rl.replays.examples import examples_in
from vgc_rl.replays.human import examples as human_examples
from vgc_rl.replays.human.games import Game
from vgc_rl.replays.shards import HUMAN, Shard, read_games, read_replays
from vgc_rl.showdown.dex import load_dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.usage import parse_usage

UNKNOWN_ACTION = -1
_ONLY_FOR_CLONING = ("blunders", "reply", "surprise", "weight")


class Rows(NamedTuple):
    layout: np.dtype[Any]
    rows: list[bytes]
    """The records, which are mostly padding. Each is compressed separately, for random access."""

    def __call__(self, start: int, end: int) -> Arrays:
        records = np.frombuffer(b"".join(map(zlib.decompress, self.rows[start:end])), self.layout)
        return {name: records[name] for name in self.layout.names or ()}


@dataclass(frozen=True)
class RowsJob:
    format: str
    architecture: Architecture
    source: tuple[Shard, bytes] | list[Game]
    """A shard with its file's contents, or people's games."""
    battles: int = 0

    def run(self, showdown: Showdown, link: Link) -> Rows | DamagedFileError:
        try:
            columns = self._columns(showdown, link)
        except DamagedFileError as error:
            return error
        kept = {name: column for name, column in columns.items() if name not in _ONLY_FOR_CLONING}
        layout = np.dtype([(name, column.dtype, column.shape[1:]) for name, column in kept.items()])
        records = np.empty(len(kept["turn"]), layout)
        for name, column in kept.items():
            records[name] = column
        in_order = records[np.lexsort((kept["side"], kept["battle"]))]
        return Rows(layout, [zlib.compress(record.tobytes(), 1) for record in in_order])

    def _columns(self, showdown: Showdown, link: Link) -> dict[str, Any]:
        dex, source, shape = load_dex(showdown, self.format), self.source, self.architecture
        columns: dict[str, Any]
        if isinstance(source, tuple) and source[0].provenance.teacher != HUMAN:
            replays = read_replays(source[0].path, source[1])
            columns = examples_in(replays, dex, shape, link.heartbeat)
            fits = columns["action"][:, None] == np.arange(MAX_OPTIONS**2)
            return columns | {"fits": fits.reshape(-1, MAX_OPTIONS, MAX_OPTIONS)}
        games = read_games(source[0].path, source[1]) if isinstance(source, tuple) else source
        usage, encoder = parse_usage(dex, shape.beliefs), shape.encoder(dex)
        columns = human_examples.examples_in(games, usage, encoder, link.heartbeat)
        fits = columns["fits"].reshape(-1, MAX_OPTIONS**2)
        return columns | {"action": np.where(fits.sum(1) == 1, fits.argmax(1), UNKNOWN_ACTION)}
