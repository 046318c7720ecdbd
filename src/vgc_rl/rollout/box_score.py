"""What each Pokémon did in one battle, read from the first side's lines."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from vgc_rl.config import to_id
from vgc_rl.showdown.dex import Dex
from vgc_rl.showdown.protocol import share_of


class KnockOut(NamedTuple):
    victim: str
    attacker: str
    move: str
    """`move` and `attacker` are empty unless an opposing attack caused the knock-out."""


class _Pokemon(NamedTuple):
    is_mine: bool
    name: str

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(text.startswith("p1"), text.partition(": ")[2])


@dataclass
class BoxScore:
    """Pokémon are keyed by plain species name. One under Illusion counts as its disguise."""

    entered: set[str] = field(default_factory=set)
    """Our Pokémon that entered the field. `moves`, `damage` and `losses` are also ours only."""
    moves: set[tuple[str, str]] = field(default_factory=set)
    """The moves used, as (user, move id)."""
    damage: dict[str, float] = field(default_factory=dict)
    """Each attacker's damage to foes, where 1 is one Pokémon's full HP."""
    losses: list[KnockOut] = field(default_factory=list)
    attacked_first: Counter[bool] = field(default_factory=Counter)
    """Counts the pairs of opposing attacks in the same turn, keyed by whether ours came first."""

    @classmethod
    def of(cls, dex: Dex, lines: Iterable[str]) -> Self:
        score, hp, attacks = cls(), dict[_Pokemon, float](), Counter[bool]()
        user, move = _Pokemon(False, ""), ""
        for line in lines:
            kind, *fields = line.split("|")[1:]
            if kind == "turn":
                attacks.clear()
            elif kind == "move":
                user, move = _Pokemon.of(fields[0]), fields[1]
                score.moves |= {(user.name, to_id(move))} if user.is_mine else set()
                if (data := dex.moves.get(to_id(move))) and data.category != "Status":
                    attacks[user.is_mine] += 1
                    score.attacked_first[not user.is_mine] += attacks[not user.is_mine]
            elif kind in ("switch", "drag", "-damage", "-heal", "-sethp"):
                pokemon, is_entry = _Pokemon.of(fields[0]), not kind.startswith("-")
                before, hp[pokemon] = hp.get(pokemon, 1.0), share_of(fields[1 + is_entry])
                score.entered |= {pokemon.name} if is_entry and pokemon.is_mine else set()
                if kind == "-damage":
                    is_attack = user.is_mine != pokemon.is_mine and "[from]" not in line
                    cause = (user.name, move) if is_attack else ("", "")
                    score._add_damage(pokemon, before - hp[pokemon], not hp[pokemon], *cause)
        return score

    def _add_damage(
        self, victim: _Pokemon, lost: float, faints: bool, attacker: str, move: str
    ) -> None:
        if victim.is_mine and faints:
            self.losses.append(KnockOut(victim.name, attacker, move))
        elif attacker and not victim.is_mine:
            self.damage[attacker] = self.damage.get(attacker, 0.0) + lost
