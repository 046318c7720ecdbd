"""The parts of a protocol line."""

import functools
from collections.abc import Callable

from vgc_rl.battle.state import BattleState, Pokemon
from vgc_rl.config import to_id
from vgc_rl.showdown.dex import Dex, Species


class Line:
    """`|kind|argument|argument|[tag] value`."""

    __slots__ = ("args", "kind", "source", "tags")

    def __init__(self, parts: list[str]) -> None:
        self.kind = parts[1]
        self.args = parts[2:]
        self.tags: dict[str, str] = {}
        while self.args and self.args[-1].startswith("["):
            name, _, value = self.args.pop()[1:].partition("]")
            self.tags[name] = value.strip()
        self.source = self.tags.get("from", "")
        """The `[from]` tag, such as "ability: Static"."""


Handler = Callable[[BattleState, Line], None]


def effect_id(effect: str) -> str:
    """The id in "move: Taunt", "ability: Static" or plain "Taunt"."""
    return to_id(effect.rpartition(": ")[2])


@functools.lru_cache(maxsize=4096)
def read_details(dex: Dex, details: str) -> tuple[Species, int, str]:
    """The species, level and Tera type in "Ogerpon, L50, F, tera:Grass"."""
    name, *rest = details.split(", ")
    level = next((int(part[1:]) for part in rest if part.startswith("L")), 100)
    tera_type = next((part[5:] for part in rest if part.startswith("tera:")), "")
    return dex.species[to_id(name)], level, tera_type


def read_health(mon: Pokemon, health: str) -> None:
    """Apply "51/100y par" or "0 fnt". Champions adds the bar's colour at 20% and 50%."""
    amount, _, status = health.partition(" ")
    current, _, maximum = amount.partition("/")
    mon.hp = int(current) / int(maximum.rstrip("gyr")) if maximum else 0.0
    mon.may_have_recovered = False
    status = status if mon.hp else ""
    if status != mon.status:
        mon.status, mon.status_turns = status, 0
