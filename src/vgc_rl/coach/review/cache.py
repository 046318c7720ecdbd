"""Finished reviews, kept so that an interrupted command can carry on."""

import hashlib
from pathlib import Path

from pydantic import BaseModel, ValidationError

from vgc_rl.coach.review.findings import Review
from vgc_rl.coach.review.job import ReviewJob
from vgc_rl.files import write_atomically

VERSION = 2
"""Cache version. Increase it when a change would alter the review of the same game."""


class _Entry(BaseModel):
    version: int
    inputs: str
    """A digest of all that the review depends on."""
    review: Review


class ReviewCache:
    def __init__(self, folder: Path, job: ReviewJob, showdown_version: str) -> None:
        """`job` holds the settings that all the games' jobs share."""
        self._folder = folder
        self._digest = hashlib.sha256(repr((job, showdown_version)).encode())

    def get(self, game_id: str, log: str) -> Review | None:
        path = self._path(game_id)
        try:
            entry = _Entry.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        is_current = (entry.version, entry.inputs) == (VERSION, self._inputs(log))
        return entry.review if is_current else None

    def put(self, game_id: str, log: str, review: Review) -> None:
        entry = _Entry(version=VERSION, inputs=self._inputs(log), review=review)
        write_atomically(self._path(game_id), entry.model_dump_json().encode())

    def _path(self, game_id: str) -> Path:
        return self._folder / f"{game_id}.json"

    def _inputs(self, log: str) -> str:
        digest = self._digest.copy()
        digest.update(log.encode())
        return digest.hexdigest()
