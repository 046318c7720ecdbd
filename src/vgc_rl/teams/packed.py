"""Teams in Showdown's packed format."""

import hashlib
from collections.abc import Sequence

OwnTeams = tuple[str, ...] | str
"""A specialist's packed teams. A checkpoint older than version 4 has only their file's path."""


def species_of(packed: str) -> list[str]:
    return [member.split("|")[1] or member.split("|")[0] for member in packed.split("]")]


def fingerprint(teams: Sequence[str]) -> str:
    """A short name for a set of packed teams, whatever their order and files."""
    return hashlib.sha256("\n".join(sorted(teams)).encode()).hexdigest()[:16]
