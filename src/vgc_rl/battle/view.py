"""A battle as one side knows it, in the small and stable form that users' own code is given."""

from dataclasses import dataclass

from vgc_rl.battle.state import BattleState, Pokemon, Side


@dataclass(frozen=True, slots=True)
class Member:
    """One Pokémon. `None` means not known to this side."""

    number: int
    """The Pokédex number, which is the same for every forme."""
    species: str
    types: tuple[str, ...]
    hp: float
    """From 0, fainted, to 1."""
    status: str
    """Empty, or one of brn, par, psn, tox, slp and frz."""
    slot: int | None
    """0 or 1 on the field, else `None`."""
    boosts: dict[str, int]
    effects: tuple[str, ...]
    moves: tuple[str, ...]
    """Showdown ids. `effects`, `item` and `ability` are ids too."""
    item: str | None
    ability: str | None
    tera_type: str | None


@dataclass(frozen=True, slots=True)
class Team:
    members: tuple[Member, ...]
    """The Pokémon that were brought to this battle, or may have been."""
    size: int
    """The number of Pokémon brought."""
    conditions: tuple[str, ...]

    @property
    def fainted(self) -> int:
        return sum(not member.hp for member in self.members)

    @property
    def hp(self) -> float:
        """The team's total HP, where a Pokémon at full HP counts as 1."""
        return self.size - sum(1 - member.hp for member in self.members)


@dataclass(frozen=True, slots=True)
class View:
    turn: int
    """0 at team preview."""
    mine: Team
    foe: Team
    field: tuple[str, ...]
    """Weather, terrain and rooms."""
    result: float | None = None
    """Once the battle has ended: 1 for a win, -1 for a loss, 0 for a tie."""


def reward_for(side: int, winner: int | None) -> float:
    return 0.0 if winner is None else 1.0 if winner == side else -1.0


def view_of(state: BattleState, result: float | None = None) -> View:
    return View(state.turn, _team(state.mine), _team(state.foe), tuple(state.turns_left), result)


def _team(side: Side) -> Team:
    members = (_member(side, mon) for mon in side.team if mon.brought is not False)
    return Team(tuple(members), side.size, tuple(side.conditions))


def _member(side: Side, mon: Pokemon) -> Member:
    return Member(
        mon.base.number,
        mon.species.name,
        mon.current_types,
        mon.hp,
        mon.status,
        side.active.index(mon) if mon.hp and mon in side.active else None,
        {stat: stage for stat, stage in mon.boosts.items() if stage},
        tuple(mon.volatiles),
        tuple(mon.pp),
        mon.item,
        mon.ability,
        mon.tera_type,
    )
