"""What `play` keeps: each battle's log, and a line for each in a running record."""

import json
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from vgc_rl.errors import DamagedFileError, check_version
from vgc_rl.files import write_atomically
from vgc_rl.live.room import Room

VERSION = 1
RECORD = "record.jsonl"


class BattleRecord:
    def __init__(self, folder: Path, format_id: str, agent: str) -> None:
        self._folder, self._key = folder, {"format": format_id, "agent": agent}
        self.results = Counter(self._earlier_results())
        """Of this agent in this format, earlier commands included."""
        folder.mkdir(parents=True, exist_ok=True)  # A fault must show before the first battle.

    def add(self, room: Room) -> None:
        now = datetime.now(UTC)
        # A hidden battle's name ends in its password.
        name = re.sub(r"[^a-z0-9-]|-[a-z0-9]+pw$", "", room.tag)[:100]
        log = self._folder / f"{now:%Y%m%d-%H%M%S}-{name}-{room.role}.log"
        write_atomically(log, "\n".join([*room.named_lines(), ""]).encode())
        row = {"version": VERSION, "time": now.isoformat(timespec="seconds"), **self._key}
        row |= {"opponent": room.opponent, "result": room.result, "log": log.name}
        with (self._folder / RECORD).open("a", encoding="utf-8") as record:
            record.write(f"{json.dumps(row)}\n")
        self.results[room.result] += 1

    def describe(self) -> str:
        won, lost, tied = (self.results[result] for result in ("won", "lost", "tied"))
        return f"In all, by {self._folder / RECORD}: {won} won, {lost} lost and {tied} tied."

    def _earlier_results(self) -> list[str]:
        path = self._folder / RECORD
        try:
            lines = path.read_bytes().splitlines() if path.exists() else []
            rows = [json.loads(line) for line in lines if line.strip()]
            for row in rows:
                check_version(path, row["version"], VERSION)
            return [row["result"] for row in rows if self._key.items() <= row.items()]
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedFileError(f"{path} is damaged ({error}). Mend it or move it.") from error
