"""Lists a batch's options, with all that the rules alone say of each."""

from collections.abc import Sequence
from typing import NamedTuple

from vgc_rl.battle.choices import MAX_OPTIONS, Choices, Kind, Option
from vgc_rl.battle.fighter import WEATHER_ABILITIES, Fighter
from vgc_rl.battle.futility import is_futile
from vgc_rl.battle.matchups import Matchups
from vgc_rl.battle.speed_control import speed_gain
from vgc_rl.battle.traits import accuracy_of, priority_of
from vgc_rl.encoder.estimates import EMPTY, PLACES, TOKENS, Estimates
from vgc_rl.encoder.tables import Array, by_field
from vgc_rl.showdown.dex import Move

NO_ATTACK = -1


class Offer(NamedTuple):
    """Any option outside a preview. Pokémon are given by their places."""

    row: int
    kind: int
    claims: int
    user: int
    """Who stands in the slot."""
    target: int
    """Whom a move is aimed at, or who comes in."""
    move: int
    """Its row in the vocabulary."""


class MoveUse(NamedTuple):
    """A move in one user's hands, whatever its target."""

    actor: int
    """The user, in the form in which it acts."""
    gimmick: bool
    forgoes_mega: bool
    is_move: bool = False
    """False while recharging."""
    attack: int = NO_ATTACK
    priority: int = 0
    accuracy: float = 0
    repeats: bool = False
    last_pp: bool = False
    flinch: float = 0
    charges: bool = False
    protect_odds: float = 0


class Aim(NamedTuple):
    """An option that is a move."""

    offer: int
    use: int
    aim: int
    """The target as Showdown counts."""
    futile: bool
    """Known here only of status moves."""
    speed_gain: float


class Member(NamedTuple):
    """One of ours at a preview, in the request's order."""

    place: int
    is_mega: bool
    sets_weather: bool


class Listing(NamedTuple):
    """Each holds the fields of its record as arrays."""

    offers: dict[str, Array]
    uses: dict[str, Array]
    aims: dict[str, Array]
    previews: dict[Choices, dict[str, Array]]
    """Members, by the size of their teams: those of one size have the same choices."""


def list_options(
    decisions: Sequence[tuple[Matchups, Choices]], estimates: Estimates, moves: dict[str, int]
) -> Listing:
    lister = _Lister(estimates, moves)
    previews: dict[int, tuple[Choices, list[Member]]] = {}
    for decision, (matchups, choices) in enumerate(decisions):
        party = matchups.state.mine.party
        if choices.slots[0][0].kind is Kind.LEADS:
            previews.setdefault(len(party), (choices, []))[1].extend(
                Member(estimates.places[f], f.species.is_mega, f.ability in WEATHER_ABILITIES)
                for f in map(matchups.fighters.__getitem__, party)
            )
        else:
            for slot, options in enumerate(choices.slots):
                lister.add(decision, matchups, slot, options)
    return Listing(
        by_field(lister.offers, Offer._fields),
        by_field(lister.uses, MoveUse._fields),
        by_field(lister.aims, Aim._fields),
        {choices: by_field(members, Member._fields) for choices, members in previews.values()},
    )


class _Lister:
    def __init__(self, estimates: Estimates, moves: dict[str, int]) -> None:
        self._estimates, self._moves = estimates, moves
        # Bare tuples, in the order of the fields: they are made several times quicker.
        self.offers: list[tuple[float, ...]] = []
        self.aims: list[tuple[float, ...]] = []
        self.uses: list[MoveUse] = []

    def add(self, decision: int, matchups: Matchups, slot: int, options: Sequence[Option]) -> None:
        first, party, places = decision * PLACES, matchups.state.mine.party, self._estimates.places
        user, used = first + party[slot].index, None
        for row, option in enumerate(options, (2 * decision + slot) * MAX_OPTIONS):
            if option.kind is not Kind.MOVE:
                comes_in = party[option.members[0]].index if option.members else EMPTY
                self.offers.append((row, option.kind, option.claims, user, first + comes_in, 0))
                continue
            if used != (option.move, option.gimmick):
                used = option.move, option.gimmick
                actor = matchups.user(slot, option.gimmick)
                if actor not in places:
                    self._estimates.enlist(actor, first + TOKENS + slot)
                move = matchups.state.dex.moves.get(option.move)
                self.uses.append(self._use(matchups, actor, move, option.gimmick))
            target = matchups.target(option)
            futile, gain = _effect(matchups, slot, option, actor, move) if move else (False, 0.0)
            self.aims.append((len(self.offers), len(self.uses) - 1, option.target, futile, gain))
            aimed_at = places[target] if target else first + EMPTY
            move_row = self._moves[move.id] if move else 0
            self.offers.append((row, Kind.MOVE, option.claims, user, aimed_at, move_row))

    def _use(self, matchups: Matchups, actor: Fighter, move: Move | None, gimmick: bool) -> MoveUse:
        mon, place = actor.mon, self._estimates.places[actor]
        forgoes_mega = not gimmick and actor is not matchups.fighters[mon]
        if move is None:
            return MoveUse(place, gimmick, forgoes_mega)
        attack = None if move.category == "Status" else matchups.attack(actor, move)
        return MoveUse(
            place,
            gimmick,
            forgoes_mega,
            True,
            self._estimates.number(attack) if attack else NO_ATTACK,
            attack.priority if attack else priority_of(actor.traits, move),
            attack.accuracy if attack else accuracy_of(actor.traits, move),
            move.id == mon.last_move,
            mon.pp.get(move.id) == 1,
            move.effect_chance if move.volatile == "flinch" else 0,
            attack is not None and "charge" in move.flags and not attack.skips_charging,
            3.0**-mon.protect_streak if move.protects else 0,
        )


def _effect(
    matchups: Matchups, slot: int, option: Option, actor: Fighter, move: Move
) -> tuple[bool, float]:
    """Whether a status move is futile, and any move's gain in the order of play."""
    if move.category == "Status":
        target = matchups.target(option)
        if is_futile(matchups.scene, actor, move, target):
            return True, 0.0
        return False, speed_gain(matchups, actor, move, [target] if target else [])
    if move.effect_chance < 1 or not (move.target_boosts or move.status):
        return False, 0.0
    attack = matchups.attack(actor, move)
    foes = (v for v in matchups.victims(slot, option, attack) if v.side is not actor.side)
    struck = [foe for foe in foes if matchups.hit(attack, actor, foe).dealt]
    return False, speed_gain(matchups, actor, move, struck) if struck else 0.0
