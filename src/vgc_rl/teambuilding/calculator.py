"""A damage and Speed calculator for display. Showdown computes every figure."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from vgc_rl.config import to_id
from vgc_rl.errors import UserError
from vgc_rl.reporting.narration import STATUSES
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.process import Showdown
from vgc_rl.teams.packed import STAT_NAMES, PackedSet

WEATHERS = {"sunnyday": "sun", "raindance": "rain", "sandstorm": "sand", "snowscape": "snow"}
TERRAINS = {
    f"{kind.lower()}terrain": f"{kind} Terrain"
    for kind in ("Electric", "Grassy", "Misty", "Psychic")
}
SCREENS = ("reflect", "lightscreen", "auroraveil")
ORBS = {"flameorb": "brn", "toxicorb": "tox"}
EFFECTS = {
    to_id(name): name
    for name in ("Tailwind", "Helping Hand", "Reflect", "Light Screen", "Aurora Veil")
}
INCALCULABLE = frozenset(
    "beatup belch comeuppance counter doomdesire futuresight lastresort metalburst mirrorcoat "
    "present snore spitup".split()
)
"""Moves whose damage depends on the rest of the team, on earlier turns, or on luck alone."""

Detail = Literal["ends", "chance", "all"]
"""How much to compute. `ends` skips KO chances other than 0 and 1; only `all` fills `factors`."""


@dataclass(frozen=True)
class Combatant:
    """A Pokémon in a calculation. It is at full HP, and Mega Evolved if it can be."""

    member: PackedSet
    stages: Mapping[str, int] = field(default_factory=dict)
    effects: tuple[str, ...] = ()
    """Keys of `EFFECTS`, or `intimidate` or `unburden` if that ability has taken effect on it."""
    fainted: int = 0
    """Number of its teammates that have fainted."""
    tera: bool = False
    status: str = ""

    def describe(self) -> list[str]:
        """Describes its conditions, except for stat stages."""
        parts = [EFFECTS.get(effect, f"after {effect.title()}") for effect in self.effects]
        parts += [STATUSES[self.status]] if self.status else []
        parts += [f"{self.fainted} fainted"] * bool(self.fainted)
        return parts + [f"Tera {self.member.tera_type}"] * self.tera


class Field(NamedTuple):
    weather: str = ""
    terrain: str = ""
    is_critical: bool = False
    is_alone: bool = False
    """Whether the target has no partner, so that a spread move does its full damage."""
    is_twice: bool = False
    """Whether the move is used in two turns running, with the end of a turn between them."""

    @classmethod
    def of(cls, condition: str) -> "Field":
        """Returns a field with only this weather or terrain."""
        return cls(weather=condition) if condition in WEATHERS else cls(terrain=condition)

    def describe(self) -> list[str]:
        parts = [WEATHERS.get(self.weather), TERRAINS.get(self.terrain)]
        parts += ["critical hit" * self.is_critical, "single target" * self.is_alone]
        parts += ["over two turns" * self.is_twice]
        return [part for part in parts if part]


EMPTY_FIELD = Field()


class Attack(NamedTuple):
    attacker: Combatant
    move: str
    defender: Combatant
    field: Field = EMPTY_FIELD


class Hit(NamedTuple):
    """An attack's result if it hits, with no critical hit unless one is certain or requested."""

    attack: Attack
    move: str
    """The move's name as it is used in battle."""
    names: tuple[str, str]
    """`names`, `stages` and `factors` are each (attacker, defender)."""
    stages: tuple[dict[str, int], dict[str, int]]
    factors: tuple[list[str], list[str]]
    """The items and abilities that change the result."""
    damage: tuple[int, int]
    """`damage` and `hits` are each (minimum, maximum)."""
    hits: tuple[int, int]
    max_hp: int
    ko_chance: float | None
    is_spread: bool
    charges: bool

    @property
    def shares(self) -> tuple[float, float]:
        return self.damage[0] / self.max_hp, self.damage[1] / self.max_hp

    def conditions(self) -> list[str]:
        least, most = self.hits
        parts = self.attack.field.describe()
        parts += ["spread" * self.is_spread, "after charging" * self.charges]
        parts += [f"{least} to {most} hits" if least < most else f"{most} hits"] * (
            most > 1 + self.attack.field.is_twice
        )
        for whose, stages, factors in zip(("", "into "), self.stages, self.factors, strict=True):
            parts += [whose + name for name in (*factors, *describe_stages(stages))]
        return [part for part in parts if part]


class Profile(NamedTuple):
    name: str
    """Name of the forme in which it battles."""
    ability: str
    speed: int
    """Effective Speed, including its item, its ability and the conditions."""
    stats: list[int]
    on_entry: dict[str, int]
    """The stat stages that its ability gives it on entry."""
    by_ability: list[str]
    by_moves: list[str]
    """`by_ability` and `by_moves` are the weathers and terrains that it can set."""


@dataclass(frozen=True)
class Calculator:
    showdown: Showdown
    dex: Dex

    def hits(self, attacks: Sequence[Attack], detail: Detail = "all") -> list[Hit]:
        messages = [
            {
                "attacker": _message(attacker),
                "defender": _message(defender),
                "move": move,
                "field": conditions._asdict(),
            }
            for attacker, move, defender, conditions in attacks
        ]
        answers = self.showdown.call(
            "calculateDamage", format=self.dex.format, attacks=messages, detail=detail
        )
        return [
            Hit(attack, **{k: tuple(v) if isinstance(v, list) else v for k, v in answer.items()})  # type: ignore[arg-type]
            for attack, answer in zip(attacks, answers, strict=True)
        ]

    def profiles(self, pokemon: Iterable[Combatant], on: Field = EMPTY_FIELD) -> list[Profile]:
        messages = [(_message(each), on._asdict()) for each in pokemon]
        answers = self.showdown.call("calculateSpeed", format=self.dex.format, pokemon=messages)
        return [Profile(**answer) for answer in answers]

    def usual_field(self, mine: PackedSet, foe: PackedSet) -> Field:
        """Returns the field that the two abilities set. If they conflict, the foe's wins."""
        profiles = self.profiles([Combatant(mine), Combatant(foe)])
        latest = [each for profile in profiles for each in profile.by_ability][::-1]
        weather = next(filter(WEATHERS.__contains__, latest), "")
        return Field(weather, next(filter(TERRAINS.__contains__, latest), ""))

    def settled(self, plain: Combatant) -> Combatant:
        """Returns `plain` with the stat stages that it gains on entry and its orb's status."""
        [profile] = self.profiles([plain])
        return replace(plain, stages=profile.on_entry, status=ORBS.get(plain.member.item, ""))

    def is_calculable(self, move: str) -> bool:
        data = self.dex.moves[move]
        return data.category != "Status" and not data.one_hit_ko and move not in INCALCULABLE

    def hardest_hits(
        self, meetings: Iterable[tuple[Combatant, Combatant]], on: Field = EMPTY_FIELD
    ) -> list[Hit]:
        """Returns the hardest hit of each (attacker, defender) pair, if any move does damage."""
        attacks = [
            Attack(attacker, move, defender, on)
            for attacker, defender in meetings
            for move in filter(self.is_calculable, attacker.member.moves)
        ]
        hardest = {
            (hit.attack.attacker.member, hit.attack.defender.member): hit.attack
            for hit in sorted(self.hits(attacks, "ends"), key=lambda hit: sum(hit.damage))
            if hit.damage[1]
        }
        return self.hits(list(hardest.values()))


def has_own_stats(member: PackedSet) -> bool:
    """Whether it battles with its own stats. A Pokémon with Imposter copies its foe's."""
    return member.ability != "imposter"


def require_own_stats(member: PackedSet) -> None:
    if not has_own_stats(member):
        raise UserError("A Pokémon with Imposter has the stats of the one that it copies.")


def describe_stages(stages: Mapping[str, int]) -> list[str]:
    return [f"{stage:+d} {STAT_NAMES[stat]}" for stat, stage in stages.items()]


def _message(combatant: Combatant) -> dict[str, Any]:
    others = {name: value for name, value in vars(combatant).items() if name != "member"}
    return {"set": combatant.member.packed(), **others}
