"""Saves each battle that raised an error as a file from which it can be reproduced."""

import json
import logging
import zlib
from collections import deque
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from vgc_rl.errors import DamagedFileError, RunError
from vgc_rl.files import read_text, write_atomically
from vgc_rl.migrations import FAILED_BATTLE_VERSION, upgrade_failed_battle
from vgc_rl.rollout.arena import Match
from vgc_rl.rollout.jobs import Outcome
from vgc_rl.showdown.simulator import BattleSpec

KIND = "vgc-rl failed battle"
MAX_BYTES = 4 * 1024 * 1024
RECENT_BATTLES = 500
TOLERATED = 20
"""The most failures allowed in the last `RECENT_BATTLES` battles; one more stops the run."""

log = logging.getLogger(__name__)


class FailedBattle(NamedTuple):
    match: Match
    answers: list[list[str | None]]
    """Every pair of choices sent."""
    error: str
    showdown: str


class Failures:
    def __init__(self, run_dir: Path) -> None:
        self.count = 0
        self._folder = run_dir / "failed_battles"
        self._recent: deque[bool] = deque(maxlen=RECENT_BATTLES)

    def path_for(self, outcome: Outcome) -> Path:
        """Returns a failed battle's path. It has a checksum, as battles can share a seed."""
        checksum = zlib.crc32(_contents(outcome))
        return self._folder / f"{outcome.match.spec.seed}-{checksum:08x}.json"

    def review(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            self._recent.append(bool(outcome.error))
            if not outcome.error:
                continue
            self.count += 1
            path = self.path_for(outcome)
            save_failure(path, outcome)
            if sum(self._recent) > TOLERATED:
                raise RunError(
                    f"Over {TOLERATED} of the last {len(self._recent)} battles failed. The latest, "
                    f"which `vgc-rl reproduce {path}` plays again:\n{outcome.error}"
                )
            cause = outcome.error.strip().splitlines()[-1].strip()
            log.warning(
                "Dropped a battle that failed (%s); `vgc-rl reproduce %s` plays it again.",
                cause[:200],
                path,
            )


def save_failure(path: Path, outcome: Outcome) -> None:
    write_atomically(path, _contents(outcome))


def _contents(outcome: Outcome) -> bytes:
    contents = {
        "kind": KIND,
        "version": FAILED_BATTLE_VERSION,
        "showdown": outcome.showdown,
        "error": outcome.error,
        "battle": asdict(outcome.match.spec),
        "players": outcome.match.players,
        "answers": outcome.answers,
    }
    return json.dumps(contents, indent=1).encode()


def load_failure(path: Path) -> FailedBattle:
    try:
        contents = json.loads(read_text(path, MAX_BYTES))
        if contents["kind"] != KIND:
            raise ValueError(f"it holds {contents['kind']!r}")
        contents = upgrade_failed_battle(contents, path)
        battle = contents["battle"] | {"teams": tuple(contents["battle"]["teams"])}
        match = Match(BattleSpec(**battle), tuple(contents["players"]))
        return FailedBattle(match, contents["answers"], contents["error"], contents["showdown"])
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedFileError(f"{path} is not a failed battle's file ({error}).") from error
