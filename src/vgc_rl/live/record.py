"""Saves the results of `play`: each battle's log, and a line per battle in `record.jsonl`."""

import json
import logging
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from vgc_rl.errors import check_version
from vgc_rl.files import write_atomically
from vgc_rl.live.room import Room

VERSION = 1
RECORD = "record.jsonl"

log = logging.getLogger(__name__)


class BattleRecord:
    def __init__(self, folder: Path, format_id: str, agent: str) -> None:
        self._folder, self._key = folder, {"format": format_id, "agent": agent}
        self.results = Counter(self._earlier_results())
        """Counts of this agent's results in this format, including those of earlier commands."""
        folder.mkdir(parents=True, exist_ok=True)  # Fail before the first battle, not after.

    def add(self, room: Room) -> None:
        now = datetime.now(UTC)
        # A hidden battle's name ends in its password.
        name = re.sub(r"[^a-z0-9-]|-[a-z0-9]+pw$", "", room.tag)[:100]
        saved = self._folder / f"{now:%Y%m%d-%H%M%S}-{name}-{room.role}.log"
        write_atomically(saved, "\n".join([*room.named_lines(), ""]).encode())
        row = {"version": VERSION, "time": now.isoformat(timespec="seconds"), **self._key}
        row |= {"opponent": room.opponent, "result": room.result, "log": saved.name}
        with (self._folder / RECORD).open("a+b") as record:
            record.seek(max(0, record.tell() - 1))
            is_cut = record.read() not in (b"", b"\n")
            record.write(b"\n" * is_cut + f"{json.dumps(row)}\n".encode())
        self.results[room.result] += 1

    def describe(self) -> str:
        won, lost, tied = (self.results[result] for result in ("won", "lost", "tied"))
        return f"Totals in {self._folder / RECORD}: {won} won, {lost} lost and {tied} tied."

    def _earlier_results(self) -> list[str]:
        path, results = self._folder / RECORD, []
        lines = path.read_bytes().splitlines() if path.exists() else []
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    row = json.loads(line)
                    check_version(path, row["version"], VERSION)
                    if self._key.items() <= row.items():
                        results.append(row["result"])
            except (ValueError, KeyError, TypeError):
                log.warning("Line %d of %s is damaged, so it is not counted.", number, path)
        return results
