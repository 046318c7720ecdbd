"""The names of battle formats: an id, and after `@@@` any of Showdown's custom rules."""

import functools
import re

BEST_OF_THREE = "bo3"
RULES = "@@@"


@functools.lru_cache(maxsize=8192)
def to_id(name: str) -> str:
    """Showdown's id for a name: "Will-O-Wisp" becomes "willowisp"."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def tidy_format(name: str) -> str:
    rules = ",".join(custom_rules(name))
    return without_rules(name) + (f"{RULES}{rules}" if rules else "")


def without_rules(name: str) -> str:
    return to_id(name.partition(RULES)[0])


def custom_rules(name: str) -> list[str]:
    rules = (" ".join(rule.split()) for rule in name.partition(RULES)[2].split(","))
    return [rule for rule in rules if rule]


def single_games(name: str) -> str:
    """Returns the single-game format of a best-of-three. Other names are returned unchanged."""
    return re.sub(rf"{BEST_OF_THREE}(?={RULES}|$)", "", name, count=1)


def rules_of(name: str) -> str:
    """Returns the format's id without its year or `bo3`, neither of which changes the rules."""
    timeless = re.sub(r"(?<=vgc)\d{4}|(?<=reg)ulation", "", without_rules(name))
    return timeless.removesuffix(BEST_OF_THREE)
