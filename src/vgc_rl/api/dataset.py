"""A torch `Dataset` of the decisions in a folder of replays, for use in your own training code."""

import bisect
import itertools
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.data import Dataset

from vgc_rl.agents.arrays import Observation, Observer, widened
from vgc_rl.api.opening import PathOrText, Settings, config_of, opened
from vgc_rl.encoder.schema import schema_for
from vgc_rl.errors import DamagedFileError, UserError
from vgc_rl.files import atomic_file
from vgc_rl.human_games import SHARD_GAMES, games_to_learn_from
from vgc_rl.plug_ins import require_extra
from vgc_rl.replays.decision_rows import Rows, RowsJob
from vgc_rl.replays.human.games import Game
from vgc_rl.replays.shards import HUMAN, SUFFIX, Shard, read_header
from vgc_rl.reporting.console import progress_bar
from vgc_rl.runtime.archive import keep_copies
from vgc_rl.runtime.context import RunContext

KIND, VERSION = "vgc-rl decisions", 1
ROWS_A_GROUP = 1024

log = logging.getLogger(__name__)


class _Part(NamedTuple):
    teacher: str
    first_battle: int
    rows: Rows


class ReplayDataset(Dataset[dict[str, Any]]):
    """A dataset whose items are single decisions: an environment's observation plus its labels.

    `path` holds recorded battles or human replays. They are encoded once, on all cores, and then
    kept in memory. Without a `config`, the format is that of the recorded battles.
    """

    def __init__(self, path: PathOrText, config: Settings = None) -> None:
        folder, settings = Path(path).expanduser(), config_of(config)
        shards = _shards_in(folder)
        if config is None and len(formats := {shard.provenance.format for shard in shards}) == 1:
            settings = settings.model_copy(update={"format": formats.pop()})
        with opened(settings) as context:
            self._parts = [part for part in _encode(context, folder, shards) if part.rows.rows]
            self._about = {"kind": KIND, "version": VERSION, "format": context.dex.format}
            self._about["schema"] = schema_for(context.dex)
        if not self._parts:
            raise UserError(f"{folder} holds no decision in {settings.base_format}.")
        self._starts = [0, *itertools.accumulate(len(part.rows.rows) for part in self._parts)]
        # Keep only the keys that every part has: a neural teacher's replays have extra labels.
        layouts = [part.rows.layout.names or () for part in self._parts]
        self._names = [name for name in layouts[0] if all(name in each for each in layouts)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> dict[str, Tensor | str]:
        row = range(len(self))[index]
        number = bisect.bisect(self._starts, row) - 1
        part, start = self._parts[number], row - self._starts[number]
        columns = self._columns(part, start, start + 1)
        item = {name: torch.from_numpy(column)[0] for name, column in columns.items()}
        masks = {name: item[name].bool() for name in ("legal", "fits")}
        return {**item, **masks, "teacher": part.teacher}

    def to_parquet(self, path: PathOrText) -> None:
        """Writes a Parquet file with one row per decision. Arrays are Arrow fixed-shape tensors."""
        require_extra("pyarrow", "Parquet")
        import pyarrow.parquet

        out, tables = Path(path).expanduser(), self._tables()
        first = next(tables).replace_schema_metadata({"vgc-rl": json.dumps(self._about)})
        keep_copies([out] * out.is_file())
        with (
            atomic_file(out) as file,
            pyarrow.parquet.ParquetWriter(file, first.schema, compression="zstd") as writer,
        ):
            for table in itertools.chain([first], tables):
                writer.write_table(table)

    def _tables(self) -> Iterator[Any]:
        import pyarrow

        as_tensors = pyarrow.FixedShapeTensorArray.from_numpy_ndarray
        for part in self._parts:
            for start in range(0, len(part.rows.rows), ROWS_A_GROUP):
                arrays = self._columns(part, start, start + ROWS_A_GROUP)
                columns = {name: as_tensors(a) if a.ndim > 1 else a for name, a in arrays.items()}
                yield pyarrow.table(columns | {"teacher": [part.teacher] * len(arrays["turn"])})

    def _columns(self, part: _Part, start: int, end: int) -> Observation:
        stored = part.rows(start, end)
        columns = widened({name: stored[name] for name in self._names})
        columns["battle"] += part.first_battle
        return columns


def _shards_in(path: Path) -> list[Shard]:
    """Returns the shards in `path`. Empty for raw human replays, which may have the same suffix."""
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    shards, problems = [], []
    for file in sorted(path.rglob(f"*{SUFFIX}")) if path.is_dir() else [path]:
        try:
            shards.append(read_header(file))
        except DamagedFileError as error:
            problems.append(error)
    if shards and problems:
        raise problems[0]
    return shards


def _encode(context: RunContext, path: Path, shards: list[Shard]) -> Iterator[_Part]:
    dex, sizes = context.dex, list[tuple[str, int]]()
    architecture = Observer(context.config, dex).architecture
    if others := sum(shard.battles for shard in shards if shard.provenance.format != dex.format):
        log.warning("Leaving out %d battles that are not in %s.", others, dex.format)

    def sources() -> Iterator[tuple[Shard, bytes] | list[Game]]:
        for shard in (shard for shard in shards if shard.provenance.format == dex.format):
            sizes.append((shard.provenance.teacher, shard.battles))
            yield shard, shard.path.read_bytes()
        games = iter(()) if shards else games_to_learn_from(context, [path])
        while batch := list(itertools.islice(games, SHARD_GAMES)):
            sizes.append((HUMAN, len(batch)))
            yield batch

    jobs, done = (RowsJob(dex.format, architecture, source) for source in sources()), 0
    with progress_bar("Encoding", None, " battles") as bar:
        for number, rows in enumerate(context.dispatcher.workers.map(jobs)):
            if isinstance(rows, DamagedFileError):
                raise rows
            teacher, battles = sizes[number]
            yield _Part(teacher, done, rows)
            done += battles
            bar.update(battles)
