"""Helpers for reading Showdown's protocol lines."""

_MAJOR_KINDS = frozenset(
    "player gametype gen tier rule clearpoke poke teampreview showteam teamsize start turn move "
    "switch drag detailschange replace swap cant faint upkeep win tie".split()
)


def is_battle_line(line: str) -> bool:
    """Whether the line describes the battle, rather than chat, a timer, an error or HTML."""
    before, kind, *_ = (*line.split("|", 2), "")
    return not before and (kind in _MAJOR_KINDS or kind.startswith("-"))


def share_of(condition: str) -> float:
    """Returns the fraction of HP left in a condition such as "51/100y par" or "0 fnt"."""
    current, _, maximum = condition.partition(" ")[0].rstrip("gyr").partition("/")
    return int(current) / int(maximum) if maximum else 0.0
